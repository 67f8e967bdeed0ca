#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "traintap/core/array.hpp"
#include "traintap/core/batch.hpp"
#include "traintap/core/count.hpp"
#include "traintap/core/error.hpp"
#include "traintap/data/batches.hpp"
#include "traintap/data/generator.hpp"
#include "traintap/data/split.hpp"
#include "traintap/data/window.hpp"
#include "traintap/detail/data/generator_function.hpp"

namespace traintap {

namespace detail {
struct DatasetAccess;
}  // namespace detail

/// Rows of data with named fields, and an id for each row. Make one with `from_arrays`,
/// `from_sequences`, `from_generator`, `read_csv`, `stream_npy` or `read_parquet`.
///
/// ```cpp
/// const tt::Dataset<> scaled =
///     data.filter([](const tt::Batch<>& rows, tt::Index i) { return rows["y_true"][i] >= 0; })
///         .map([](tt::Batch<>& rows) { rows.set("x", rows["x"].matrix() / 255); })
///         .cache();
/// for (const tt::Batch<>& batch : scaled.batches({.batch_size = 4})) {
///   std::cout << batch.row_ids << '\n' << batch["x"] << '\n';
/// }
/// ```
///
/// A dataset is a cheap handle that never changes. Each transformation, such as `map`, returns a
/// new one. Each loop over it is an independent pass, so you can look at it anywhere, even inside a
/// hook, and `fit` still gets every row.
///
/// | Field | Holds |
/// |---|---|
/// | `x`, or `x/<input>` | The inputs. No other field is required. |
/// | `y_true`, or `y_true/<output>` | The targets. |
/// | `sample_weight`, or `sample_weight/<output>` | The weights of the rows. |
/// | `extra/<name>` | Anything else that should stay with its row. |
///
/// Rows come first in every field, and values are converted to `T`. A row's id is a 64-bit integer,
/// which is its position in the source unless you give ids of your own. Rows keep their ids through
/// every transformation.
template <class T = float>
class Dataset {
 public:
  /// Inputs and targets in memory. It is short for `from_arrays({{"x", x}, {"y_true", y}})`.
  Dataset(const Array& x, const Array& y);

  /// The functions that make datasets call this constructor, which is not part of the stable API.
  explicit Dataset(std::shared_ptr<const detail::Source<T>> source) : source_(std::move(source)) {}

  /// Never compiles. It exists to give a clear error for a dataset of the wrong scalar type.
  template <class Other>
    requires(!std::is_same_v<Other, T>)
  Dataset(const Dataset<Other>& /*other*/) {
    static_assert(detail::never<Other>,
                  "traintap: this dataset's scalar is not the model's. With a Model<double>, write "
                  "read_csv<double>(...), from_arrays<double>(...) and so on.");
  }

  /// The number of rows in one pass, if it is known without reading them.
  std::optional<Index> rows() const;
  /// The number of rows, in which a row that `repeat` repeats counts only once, if it is known.
  std::optional<Index> distinct_rows() const;
  /// How often each row appears in a pass: 1, or `n` after `repeat(n)`. It is empty after
  /// `repeat()`, and after `take`, `skip` or `window` on repeated rows.
  std::optional<Index> rounds() const;
  /// Whether the dataset can be read more than once. It is false if `from_generator` was given a
  /// single generator.
  bool rereadable() const;
  /// Whether the dataset repeats without end, after `repeat()`. It is false for a generator, since
  /// nobody knows whether that will end.
  bool endless() const;
  /// The names along the last axis of a field that was read from a table, such as "fare" or
  /// "sex=male". `NanGuard`, the diagnosis, `explain_spike` and the report use them. There are none
  /// for other data, and none after `map`, which may move the columns.
  std::vector<std::string> column_names(std::string_view field = "x") const;

  /// The number with which the dataset pads rows of different lengths, if it does so.
  std::optional<double> padding() const;

  /// Starts a new pass. A batch is valid until the pass advances, so copy the batch or one of its
  /// tensors to keep it.
  Batches<T> batches(const BatchOptions& options = {}) const;

  /// Starts a new pass with the default options, for a range-based `for`.
  typename Batches<T>::Iterator begin() const;
  /// What an iterator equals once its pass has ended.
  typename Batches<T>::Iterator end() const { return {}; }

  /// Splits the dataset into the first ⌊rows · (1 - validation_fraction)⌋ rows and the rest. It is
  /// an error if the rows are not in memory, or if either part would be empty.
  std::pair<Dataset, Dataset> split(double validation_fraction) const;

  /// Splits the dataset at random into a training part and a part that holds `validation_fraction`
  /// of the row ids. Rows keep their order, and those with equal ids stay together.
  ///
  /// ```cpp
  /// const auto [train, held_out] = data.random_split(0.2, {.seed = 1, .stratify = true});
  /// ```
  ///
  /// It reads one pass now, so the dataset must be rereadable and have an end. The parts of arrays
  /// in memory are copies. A part of any other dataset reads all of that dataset in each pass.
  std::pair<Dataset, Dataset> random_split(double validation_fraction,
                                           const SplitOptions& options = {}) const;

  /// Applies a function that changes fields with `Batch::set` and `Batch::remove`. It receives some
  /// rows at a time, anew in every pass, and must keep their number and order.
  Dataset map(const std::function<void(Batch<T>&)>& function) const;

  /// Keeps the rows for which `keep` returns true. It receives some rows, and the position among
  /// them of the one to decide on. The result does not know its number of rows.
  Dataset filter(const std::function<bool(const Batch<T>&, Index row)>& keep) const;

  /// Shuffles every pass, whether or not the pass asks for it. A stream goes through a buffer of
  /// `buffer` rows. Rows in memory need no buffer and get a full permutation. Parts that `take` and
  /// `skip` cut after this differ from one epoch to the next, and so overlap.
  Dataset shuffle(Count buffer) const;

  /// Keeps the first `count` rows, or all if there are fewer. They are chosen before `fit`
  /// shuffles, so they are the same in every epoch.
  Dataset take(Count count) const;

  /// Keeps all but the first `count` rows. They are chosen before `fit` shuffles, so they are the
  /// same in every epoch.
  Dataset skip(Count count) const;

  /// Joins `times` passes into one. Ids repeat with their rows. It is an error if the dataset is
  /// not `rereadable`.
  Dataset repeat(Count times) const;
  /// Repeats the rows without end, for use with `steps_per_epoch`.
  Dataset repeat() const;

  /// Reads one pass now and keeps it in memory. It is an error if the dataset is endless or empty.
  Dataset cache() const;

  /// Makes one row of every `length` successive rows, for time series. The inputs gain a time axis
  /// after the row axis. The other fields and the id are those of the target row, which lies
  /// `horizon` rows after the window's last row.
  ///
  /// For example, `window(3, {.horizon = 1})` over rows 0 to 4 gives two rows. The first has the
  /// inputs of rows 0, 1 and 2, and the target and the id of row 3. Windows are cut before `fit`
  /// shuffles, and are then shuffled through a buffer.
  Dataset window(Count length, const WindowOptions& options = {}) const;

 private:
  friend detail::DatasetAccess;

  std::shared_ptr<const detail::Source<T>> source_;
};

/// The options of `from_arrays`.
struct ArraysOptions {
  /// One whole number for each row. Without them, a row's id is its position. Ids given as `float`
  /// are refused from 2²⁴ on, and as `double` from 2⁵³, since they may have been rounded.
  std::optional<Array> row_ids{};
};

/// Makes a dataset of arrays in memory: Eigen, xtensor, `std::vector` or `Tensor`, of any
/// arithmetic type. Every field needs the same number of rows, and at least one.
///
/// ```cpp
/// const std::vector<int> ages{31, 58, 44};
/// const std::vector<int> labels{0, 1, 0};
/// const Eigen::MatrixXf scans = Eigen::MatrixXf::Random(3, 16);
/// auto patients = tt::from_arrays({{"x/scan", scans}, {"x/age", ages}, {"y_true", labels}});
/// ```
///
/// A named array that holds contiguous row-major values of type `T` is borrowed, and must outlive
/// the dataset and its passes. A temporary is owned, and any other array is converted once.
template <class T = float>
Dataset<T> from_arrays(std::vector<NamedArray> fields, const ArraysOptions& options = {});

namespace detail {
template <class T>
Dataset<T> from_erased_factory(GeneratorMaker<T> make, const GeneratorOptions& options);
template <class T>
Dataset<T> from_erased_generator(GeneratorFunction<T> generator, const GeneratorOptions& options);
}  // namespace detail

/// Makes a stream of the rows that your code produces. A generator is a function
/// `bool(Batch<T>& chunk)` that fills the chunk with any number of rows, or returns false at the
/// end. The chunks are cut and joined into batches. Pass a function that makes a new generator for
/// each pass:
///
/// ```cpp
/// const tt::Dataset<> squares = tt::from_generator([] {
///   return [next = 0](tt::Batch<>& chunk) mutable {
///     if (++next > 100) return false;
///     chunk.set("x", std::vector{next});
///     chunk.set("y_true", std::vector{next * next});
///     return true;
///   };
/// });
/// ```
///
/// The chunk arrives with the fields of the previous call and without `row_ids`. Every chunk must
/// have the same fields in the same order. Assign `chunk.row_ids` to give ids of your own.
/// Otherwise the rows are numbered by position.
///
/// For a source that cannot be opened twice, such as a pipe, pass the generator itself. The first
/// pass takes it, and a second pass is an error. If several generators read from one stream that
/// the dataset does not know of, there is no error, but `Coverage` reports the missing rows.
template <class T = float, class F>
Dataset<T> from_generator(F function, const GeneratorOptions& options = {}) {
  if constexpr (detail::GeneratorFactory<F, T>) {
    return detail::from_erased_factory<T>(detail::erase_factory<T>(std::move(function)), options);
  } else {
    static_assert(detail::Generator<F, T>,
                  "traintap: from_generator takes a function bool(Batch<T>&), or a function "
                  "without arguments that returns one. For double, write from_generator<double>.");
    return detail::from_erased_generator<T>(detail::erase_generator<T>(std::move(function)),
                                            options);
  }
}

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/data/dataset-inl.hpp"
#endif
