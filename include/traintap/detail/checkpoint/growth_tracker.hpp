#pragma once

#include <span>
#include <string>
#include <string_view>

#include "traintap/autodiff/weight.hpp"
#include "traintap/core/state.hpp"
#include "traintap/detail/formats/entry_bytes.hpp"

namespace traintap::detail {

/// Compares each state that a run saves with the one before, to find the entries that only grow at
/// their end. Once writing those again and again has become costly, it moves them to the `Journal`.
/// A callback need not know about this, and a run's first state is always left whole.
template <class T>
class GrowthTracker {
 public:
  explicit GrowthTracker(std::span<Weight<T>* const> weights) {
    for (const Weight<T>* weight : weights) {
      weight_bytes_ += weight->value().size() * Index{sizeof(T)};
    }
  }

  /// Empties the entries of `state` that belong in the journal, and returns the bytes that each of
  /// them has gained. An entry that leaves the journal is returned with no bytes.
  [[gnu::cold]] State take_additions(State& state) {
    const Searchable now{state};
    State additions;
    Index rewritten = 0;
    for (const auto& [name, old] : before_) {
      if (left_alone_.contains(name)) continue;
      const StateValue* value = now.find(name);
      if (value == nullptr || !continues(*value, bytes_in(old))) {
        leave_alone(name, additions);
      } else if (in_use_) {
        move_to_journal(name, *value, state, additions);
      } else if (bytes_in(*value).size() > bytes_in(old).size()) {
        rewritten += std::ssize(bytes_in(old));
      }
    }
    before_ = now;
    for (const auto& entry : left_alone_) before_.set(entry.first, false);  // to free its memory
    rewritten_ += rewritten;
    in_use_ = in_use_ || (rewritten_ > tolerated_bytes && 2 * rewritten > weight_bytes_);
    return additions;
  }

 private:
  /// A run starts no journal until it has rewritten this many bytes of growing entries.
  static constexpr Index tolerated_bytes = Index{1} << 20;

  struct Searchable : State {
    using State::find;
  };

  /// Whether `value` has rows and begins with the `old` bytes. A tensor never changes, so memory
  /// that both share is not compared. For a `GrowingTensor` this therefore takes constant time.
  static bool continues(const StateValue& value, std::string_view old) {
    const std::string_view bytes = bytes_in(value);
    if (!has_rows(value) || bytes.size() < old.size()) return false;
    return bytes.data() == old.data() || bytes.starts_with(old);
  }

  void move_to_journal(const std::string& name, const StateValue& value, State& state,
                       State& additions) {
    const std::string_view bytes = bytes_in(value);
    if (bytes.empty()) return;
    const std::size_t written = written_.contains(name) ? to_size(written_.integer(name)) : 0;
    if (bytes.size() > written) additions.set(name, std::string(bytes.substr(written)));
    written_.set(name, bytes.size());
    set_bytes(state, name, value, {});
  }

  /// An entry that has changed in another way stays out of the journal for good. Otherwise a list
  /// that starts afresh in each epoch would fill the journal with bytes that are never read.
  void leave_alone(const std::string& name, State& additions) {
    if (written_.contains(name)) additions.set(name, std::string());
    left_alone_.set(name, true);
  }

  Index weight_bytes_ = 0;
  State before_;
  State left_alone_;
  /// How many bytes of each entry the journal has.
  State written_;
  /// The bytes of growing entries that were written again unchanged, in all checkpoints so far.
  Index rewritten_ = 0;
  bool in_use_ = false;
};

}  // namespace traintap::detail
