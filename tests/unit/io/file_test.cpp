#include <traintap/detail/formats/file.hpp>

#include "support/testing.hpp"

#ifndef _WIN32
#include <sys/resource.h>

#include <csignal>
#endif

namespace file_test {

using tt::detail::File;
using tt::detail::replace_file;

TEST_CASE("a file is appended to, written in place and read at any offset") {
  const support::ScratchFolder folder;
  File file(folder / "a", File::Mode::create);
  file.append("hello ");
  file.append("world");
  file.write_at(0, "J");
  file.sync();
  CHECK(File(folder / "a", File::Mode::create).read_at(0, 11) == "Jello world");
  CHECK(file.read_at(6, 3) == "wor");
  CHECK_THAT(error_of([&] { file.read_at(6, tt::Index{1} << 50); }), Says("truncated", "11 bytes"));
}

TEST_CASE("a file that cannot be opened is named with the cause") {
  const support::ScratchFolder folder;
  const std::string path = (folder / "a").string();
  CHECK_THAT(error_of([&] { File{folder / "a"}; }), Says(path, "no such file"));
  CHECK_THAT(error_of([&] { File{folder / "."}; }), Says("is a folder"));
  CHECK_THAT(error_of([&] { replace_file(folder / "a" / "b", "x"); }),
             Says(path, "does not exist"));
}

TEST_CASE("a failed replacement leaves the old file and no draft") {
  const support::ScratchFolder folder;
  const auto path = folder.write("a", "old");
  const auto give_up = [](File& file) {
    file.append("half");
    tt::detail::fail("gave up");
  };
  CHECK_THAT(error_of([&] { replace_file(path, give_up); }), Says("gave up"));
  CHECK(support::read_file(path) == "old");
  CHECK(!exists(folder / "a.partial"));
}

TEST_CASE("a replacement reuses the draft of a process that was killed") {
  const support::ScratchFolder folder;
  folder.write("a.partial", "a long leftover");
  replace_file(folder / "a", "new");
  CHECK(support::read_file(folder / "a") == "new");
  CHECK(!exists(folder / "a.partial"));
}

TEST_CASE("a reader keeps the bytes of a file that is replaced") {
  const support::ScratchFolder folder;
  const File reader(folder.write("a", "old"));
  replace_file(folder / "a", "newer");
  CHECK(reader.read_at(0, reader.size()) == "old");
  CHECK(support::read_file(folder / "a") == "newer");
}

TEST_CASE("replacing files that are open leaves nothing behind once they are closed") {
  const support::ScratchFolder folder;
  const auto path = folder.write("a", "first");
  {
    const File first(path);
    replace_file(path, "second");
    const File second(path);
    replace_file(path, "third");
  }
  CHECK(support::read_file(path) == "third");
  CHECK(std::distance(std::filesystem::directory_iterator(path.parent_path()), {}) == 1);
}

TEST_CASE("a read-only file is replaced, and stays read-only") {
  using std::filesystem::perms;
  const support::ScratchFolder folder;
  const auto path = folder.write("a", "old");
  permissions(path, perms::owner_read);
  replace_file(path, "new");
  CHECK(support::read_file(path) == "new");
  CHECK((status(path).permissions() & perms::owner_write) == perms::none);
  permissions(path, perms::owner_all);
}

TEST_CASE("offsets beyond 4 GiB are reached, and no byte is taken for the end of a line or file") {
  const support::ScratchFolder folder;
  constexpr tt::Index offset = (tt::Index{1} << 32) + 5;
  File file(folder / "a", File::Mode::create);
  file.write_at(offset, "\n\r\n\x1A!");
  CHECK(file.size() == offset + 5);
  CHECK(file.read_at(offset, 5) == "\n\r\n\x1A!");
  CHECK(file.read_at(5, 1) == std::string(1, '\0'));
  file.resize(offset + 1);
  CHECK(file.size() == offset + 1);
}

TEST_CASE("an error names a path in UTF-8") {
  const support::ScratchFolder folder;
  CHECK_THAT(error_of([&] { File{folder / u8"\u65e5.npy"}; }), Says("\xE6\x97\xA5.npy"));
}

TEST_CASE("a file's lock has one holder at a time") {
  const support::ScratchFolder folder;
  File second(folder / "a.partial", File::Mode::create);
  {
    File first(folder / "a.partial", File::Mode::update);
    CHECK(first.try_lock());
    CHECK(!second.try_lock());
    CHECK_THAT(error_of([&] { replace_file(folder / "a", "x"); }), Says("another", "writing"));
  }
  CHECK(second.try_lock());
}

TEST_CASE("a lock keeps no reader out, and is not given for a file that has lost its name") {
  const support::ScratchFolder folder;
  File late(folder.write("a", "text"), File::Mode::update);
  {
    File holder(folder / "a", File::Mode::update);
    REQUIRE(holder.try_lock());
    CHECK(File(folder / "a").read_at(0, 4) == "text");
    holder.rename(folder / "b");
  }
  folder.write("a", "another");
  CHECK(!late.try_lock());
}

#ifdef _WIN32
TEST_CASE("a file that another program does not let go of is kept, and the error says so") {
  const support::ScratchFolder folder;
  const auto path = folder.write("a", "old");
  std::ifstream other(path);  // which does not let others rename or remove the file
  CHECK_THAT(error_of([&] { replace_file(path, "new"); }), Says("another program", "Close it"));
  CHECK(support::read_file(path) == "old");
  CHECK(!exists(folder / "a.partial"));
  other.close();
  replace_file(path, "new");
  CHECK(support::read_file(path) == "new");
}
#endif

#ifndef _WIN32
TEST_CASE("a replacement writes through a chain of relative links, even to a missing file") {
  const support::ScratchFolder folder;
  std::filesystem::create_directories(folder / "runs/deep");
  std::filesystem::create_directory_symlink("runs/deep", folder / "short");
  std::filesystem::create_symlink("../real", folder / "short/second");
  std::filesystem::create_symlink(folder / "short/second", folder / "first");
  for (const char* bytes : {"created", "replaced"}) {
    replace_file(folder / "first", bytes);
    CHECK(support::read_file(folder / "runs/real") == bytes);
    CHECK(is_symlink(folder / "first"));
    CHECK(is_symlink(folder / "short/second"));
  }
}

TEST_CASE("a replacement refuses a loop of links") {
  const support::ScratchFolder folder;
  std::filesystem::create_symlink("a", folder / "a");
  CHECK_THAT(error_of([&] { replace_file(folder / "a", "x"); }), Says("cannot write", "loop"));
}

TEST_CASE("a replacement keeps the mode, and its draft is no more open to others") {
  using std::filesystem::perms;
  const support::ScratchFolder folder;
  const auto path = folder.write("a", "old");
  const auto mode = static_cast<perms>(GENERATE(0600, 0444, 0664));
  permissions(path, mode);
  replace_file(path, [&](File& draft) {
    CHECK(status(draft.path()).permissions() == (mode | perms::owner_write));
  });
  CHECK(status(path).permissions() == mode);
}

TEST_CASE("a write that runs out of room keeps the old file") {
  const support::ScratchFolder folder;
  const auto path = folder.write("a", "old");
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight{100, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tight);
  const std::string message = error_of([&] { replace_file(path, std::string(1000, 'x')); });
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);
  CHECK_THAT(message, Says("cannot write", path.string(), "too large"));
  CHECK(support::read_file(path) == "old");
}
#endif

}  // namespace file_test
