// Data-parallel training without MPI: the ranks are threads. Expected values come from the same run
// in one process, without a communicator.
#include <traintap/traintap.hpp>

#include <array>
#include <limits>
#include <string>
#include <vector>

#include "support/testing.hpp"
#include "support/thread_ranks.hpp"

namespace ranks_test {

using support::on_thread_ranks;
using support::random_tensor;
using Options = tt::FitOptions<double>;
using Texts = std::vector<std::string>;

constexpr tt::Tolerance rounding{.relative = 0, .absolute = 1e-10};

/// At batch 5 on 3 ranks, the shards are 2, 2 and 1 rows, and those of the last batch 1, 0 and 0.
tt::Dataset<double> rows(tt::Index count = 21) {
  return tt::from_arrays<double>({{"x", random_tensor<double>({count, 3}, 1)},
                                  {"y_true", random_tensor<double>({count, 2}, 2)},
                                  {"sample_weight", random_tensor<double>({count}, 3, 0, 2)}});
}

struct Replica {
  static tt::Model<double> network(tt::Index seed) {
    tt::Model<double> model({.seed = seed});
    model.input({3});
    model.add(tt::Dense<double>(
        4, {.activation = tt::Activation::tanh, .kernel_regularizer = {.l2 = 0.1}}));
    model.add(tt::Dropout<double>(0.3));
    model.add(tt::Dense<double>(2, {.name = "out"}));
    return model;
  }

  explicit Replica(tt::Index seed = 7) : model(network(seed)) {}

  void fit(Options options, const tt::Dataset<double>& data = rows()) {
    options.batch_size = 5;
    options.verbose = false;
    trainer.fit(data, options);
  }

  tt::Model<double> model;
  tt::Trainer<double> trainer{model,
                              tt::MeanSquaredError(),
                              tt::Adam<double>({.learning_rate = 0.05}),
                              {.metrics = {tt::MAE()}}};
};

/// Three replicas, of which only the first begins with the weights of a default one.
struct Job {
  Texts fit(const Options& options, const tt::Dataset<double>& data = rows()) {
    return on_thread_ranks(3, [&](tt::Communicator& ranks) {
      Options own = options;
      own.communicator = ranks;
      replicas.at(ranks.rank()).fit(own, data);
    });
  }

  void check_equals(const Replica& alone) const {
    for (const Replica& replica : replicas) {
      for (const std::string& name : alone.model.weight_names()) {
        CHECK_THAT(replica.model.weight(name), tt::AllClose(alone.model.weight(name), rounding));
        CHECK(replica.model.weight(name) == replicas[0].model.weight(name));
      }
      for (const auto& [name, values] : alone.trainer.history()) {
        CHECK_THAT(replica.trainer.history()[name], tt::AllClose(values, rounding));
      }
      CHECK(replica.trainer.step() == alone.trainer.step());
    }
  }

  std::array<Replica, 3> replicas{Replica(7), Replica(8), Replica(9)};
};

void check_like_one_process(const Options& options, const tt::Dataset<double>& data = rows()) {
  Replica alone;
  alone.fit(options, data);
  Job job;
  REQUIRE(job.fit(options, data) == Texts(3));
  job.check_equals(alone);
}

bool is_last(const tt::Event<double>& e) { return e.rank() == e.ranks() - 1; }

TEST_CASE("Ranks on threads train and validate as one process does", "[threads]") {
  check_like_one_process({.epochs = 3, .validation = rows(7)});
}

TEST_CASE("Each rank gets its own run of a batch's rows, and no hook without any", "[threads]") {
  using Ids = std::vector<std::vector<tt::Index>>;
  std::array<Ids, 3> seen;
  std::array<std::vector<tt::Index>, 3> whole_sizes;
  auto note = tt::on_batch_end<double>([&](const auto& e) {
    seen.at(e.rank()).push_back(support::to_vector(e.row_ids()));
    whole_sizes.at(e.rank()).push_back(e.whole_size());
  });
  REQUIRE(Job().fit({.shuffle = false, .callbacks = {note}}, rows(7)) == Texts(3));
  CHECK(seen[0] == Ids{{0, 1}, {5}});
  CHECK(seen[1] == Ids{{2, 3}, {6}});
  CHECK(seen[2] == Ids{{4}});
  CHECK(whole_sizes[1] == std::vector<tt::Index>{5, 2});
}

TEST_CASE("The last rank's skip and stop hold for all threads", "[threads]") {
  auto steer = tt::on_gradients<double>([](const auto& e) {
    if (is_last(e) && e.step() == 1) e.skip_update();
    if (is_last(e) && e.step() == 6) e.stop_training();
  });
  check_like_one_process({.epochs = 3, .callbacks = {steer}});
}

TEST_CASE("All threads take the first rank's rate, weights and gradients", "[threads]") {
  auto steer = tt::on_gradients<double>([](const auto& e) {
    const auto own = tt::Tensor<double>::full({2}, 0.1 + static_cast<double>(e.rank()));
    if (e.step() == 1) e.set_learning_rate(own[0]);
    if (e.step() == 2) e.set_gradient("weight/out/bias", own);
    if (e.step() == 3) e.set_weight("out/bias", own);
  });
  check_like_one_process({.callbacks = {steer}});
}

TEST_CASE("A NaN in one thread's shard is named by all", "[threads]") {
  xt::xarray<double> x = random_tensor<double>({5, 3}, 1).xarray();
  x(4, 1) = std::numeric_limits<double>::quiet_NaN();
  std::array<std::string, 3> causes;
  auto guard = tt::on_gradients<double>([&](const auto& e) {
    causes.at(e.rank()) = e.first_non_finite().value().cause;
    e.skip_update();
  });
  REQUIRE(Job().fit({.shuffle = false, .callbacks = {guard}},
                    {x, random_tensor<double>({5, 2}, 2)}) == Texts(3));
  CHECK_THAT(causes[0], Says("on rank 2", "nan in column 1"));
  CHECK(causes[1] == causes[0]);
  CHECK("on rank 2, " + causes[2] == causes[0]);
}

TEST_CASE("A throw on one thread ends all ranks with its message", "[threads]") {
  auto give_up = tt::inside_loss<double>([](const auto& e) {
    if (e.rank() == 1) throw tt::Error("out of patience");
  });
  const Texts errors = Job().fit({.callbacks = {give_up}});
  CHECK(errors == Texts{"traintap: rank 1 failed: out of patience", "traintap: out of patience",
                        "traintap: rank 1 failed: out of patience"});
}

TEST_CASE("Threads that were given different data are all refused", "[threads]") {
  const Texts errors = on_thread_ranks(2, [](tt::Communicator& ranks) {
    Replica().fit({.communicator = ranks}, rows(21 - ranks.rank()));
  });
  for (const std::string& error : errors) CHECK_THAT(error, Says("21 on rank 0, but 20 on rank 1"));
}

TEST_CASE("The ranks' parts of two runs are not taken for one capture", "[threads]") {
  const support::ScratchFolder folder;
  for (const char* name : {"first", "second"}) {
    support::on_thread_ranks(2, [&](tt::Communicator& ranks) {
      tt::Model model = support::small_model();
      tt::Trainer(model, tt::MeanSquaredError(), tt::SGD())
          .fit(support::small_data(6), {.callbacks = {tt::Collector({.directory = folder / name})},
                                        .verbose = false,
                                        .communicator = ranks});
    });
    CHECK(tt::Store<>::load(folder / name).row_ids().size() == 6);
  }
  // An overwriting run leaves this if it is killed when only one rank has begun.
  std::filesystem::remove_all(folder / "first/rank-0-of-2");
  std::filesystem::rename(folder / "second/rank-0-of-2", folder / "first/rank-0-of-2");
  CHECK_THAT(error_of([&] { tt::Store<>::load(folder / "first"); }),
             Says("rank-0-of-2", "rank-1-of-2", "different runs", "by its own path"));
  CHECK(tt::Store<>::load(folder / "first/rank-1-of-2").row_ids().size() == 3);
}

TEST_CASE("A job on threads resumes in the middle of an epoch", "[threads]") {
  const support::ScratchFolder folder;
  auto stop = tt::on_batch_end<double>([](const auto& e) {
    if (e.step() == 2) e.stop_training();
  });
  Options options{
      .epochs = 2, .callbacks = {stop}, .checkpoint = {.path = folder / "run", .resume = true}};
  REQUIRE(Job().fit(options) == Texts(3));
  options.callbacks = {};
  Job resumed;
  REQUIRE(resumed.fit(options) == Texts(3));
  Replica alone;
  alone.fit({.epochs = 2});
  resumed.check_equals(alone);
}

}  // namespace ranks_test
