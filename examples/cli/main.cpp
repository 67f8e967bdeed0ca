// The traintap command, which looks into captures and recordings.
// docs/recipes/look-from-outside.md shows its use.
#include <CLI/CLI.hpp>

#include <exception>
#include <iostream>
#include <string>

#include "diagnose.hpp"
#include "diff.hpp"
#include "report.hpp"
#include "row.hpp"
#include "show.hpp"
#include "watch.hpp"

namespace {

/// CLI11 would read 010 as octal.
std::string without_leading_zeros(std::string number) {
  const std::size_t first = number.starts_with('-') ? 1 : 0;
  while (number.size() > first + 1 && number[first] == '0') number.erase(first, 1);
  return number;
}

/// Declares the commands. The one that is given runs while `app` parses, and sets `status`.
void add_commands(CLI::App& app, cli::Arguments& given, int& status) {
  const auto command = [&](const char* name, int (*run)(const cli::Arguments&), const char* help) {
    CLI::App* added = app.add_subcommand(name, help);
    added->add_option("DIR", given.directory, "A capture or a recording")->required();
    added->add_flag("--json", given.json, "Print JSON, one object on each line");
    added->callback([&given, &status, run] { status = run(given); });
    return added;
  };
  const auto add_names = [&](CLI::App* to, const char* help) {
    to->add_option("--name", given.names, help)->allow_extra_args(false);
    to->add_flag("--full", given.full, "Do not shorten long output");
  };

  CLI::App* show = command("show", cli::show, "Say what a directory holds, or show one step");
  show->add_option("--step", given.step, "The step; with --name alone, the newest")
      ->transform(without_leading_zeros);
  add_names(show, "Print the numbers of this value, or of all under it; may be repeated");

  CLI::App* row = command("row", cli::row, "Show one row's values each time that it was seen");
  row->add_option("ID", given.id, "The row's id")->required()->transform(without_leading_zeros);
  add_names(row, "Show this value, or all under it, in place of the usual; may be repeated");

  CLI::App* report = command("report", cli::report, "Write the HTML report");
  report->add_option("-o,--output", given.output, "The file to write")->required();
  report->add_option("--title", given.title, "The page's heading");
  report->add_option("--model-output", given.model_output, "Which of several outputs to show");
  report->add_option("--class", given.class_names, "The name of the next class; may be repeated")
      ->allow_extra_args(false);

  command("diagnose", cli::diagnose, "Say why the run does not learn");

  CLI::App* diff = command("diff", cli::diff, "Find the first step and value where two runs part");
  diff->add_option("OTHER", given.other_directory, "The second run")->required();
  diff->add_option("--relative", given.relative,
                   "The gap to allow, as a part of the larger number");
  diff->add_option("--absolute", given.absolute, "The gap to allow besides");
  diff->add_option("--rename", given.renames,
                   "A=B: layer A is B in the second run; may be repeated")
      ->allow_extra_args(false);

  CLI::App* watch = command("watch", cli::watch, "Follow a run while it is being written");
  watch->add_option("--interval", given.interval, "The seconds between two looks; by default 1")
      ->check(CLI::Range(0.001, 86400.0).description(""));
  watch->add_option("--idle", given.idle, "Stop after this many seconds without a new batch");
}

}  // namespace

int main(int argc, char** argv) {
  cli::Arguments given;
  int status = cli::no_finding;
  CLI::App app("Looks into the captures and recordings of traintap.", "traintap");
  app.set_version_flag("--version", TRAINTAP_VERSION);
  app.require_subcommand(0, 1);
  add_commands(app, given, status);
  app.footer("The exit code is 0, or 1 if diff or diagnose has a finding, or 2 after an error.");
  try {
    app.parse(argc, argv);
    if (app.get_subcommands().empty()) {
      std::cerr << app.help();
      return cli::error;
    }
    if (!std::cout.flush()) cli::fail("the output could not be written.");
    return status;
  } catch (const CLI::ParseError& thrown) {
    return app.exit(thrown) == 0 ? cli::no_finding : cli::error;
  } catch (const traintap::Error& thrown) {
    std::cerr << thrown.what() << '\n';
  } catch (const std::exception& thrown) {
    std::cerr << "traintap: " << thrown.what() << '\n';
  }
  return cli::error;
}
