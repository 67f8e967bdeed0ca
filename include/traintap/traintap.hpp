#pragma once

// All of traintap but the adapters, each of which needs another library.

// <windows.h> may have made macros of these words. They are put back at the end.
#pragma push_macro("min")
#pragma push_macro("max")
#pragma push_macro("small")
#undef min
#undef max
#undef small

#ifndef TRAINTAP_COMPILED
// Release 0.1.0 brought these in, and a program may rely on that.
#include <map>
#include <set>
#include <unordered_map>
#include <unordered_set>
#endif

#include "traintap/fwd.hpp"

#include "traintap/core/batch.hpp"
#include "traintap/core/communicator.hpp"
#include "traintap/core/history.hpp"
#include "traintap/core/kernels.hpp"
#include "traintap/core/random.hpp"
#include "traintap/core/report.hpp"
#include "traintap/core/state.hpp"

#include "traintap/autodiff/constant.hpp"
#include "traintap/autodiff/operations.hpp"
#include "traintap/autodiff/tape.hpp"
#include "traintap/detail/autodiff/tape_node.hpp"

#include "traintap/hooks/hooks.hpp"
#include "traintap/hooks/lambdas.hpp"

#include "traintap/io/npy.hpp"

#include "traintap/layers/activate.hpp"
#include "traintap/layers/batch_normalization.hpp"
#include "traintap/layers/bidirectional.hpp"
#include "traintap/layers/convolution.hpp"
#include "traintap/layers/dense.hpp"
#include "traintap/layers/dropout.hpp"
#include "traintap/layers/embedding.hpp"
#include "traintap/layers/global_pooling.hpp"
#include "traintap/layers/gru.hpp"
#include "traintap/layers/lambda.hpp"
#include "traintap/layers/layer_normalization.hpp"
#include "traintap/layers/lstm.hpp"
#include "traintap/layers/masking.hpp"
#include "traintap/layers/merge.hpp"
#include "traintap/layers/multi_head_attention.hpp"
#include "traintap/layers/normalization.hpp"
#include "traintap/layers/pooling.hpp"
#include "traintap/layers/reshape.hpp"

#include "traintap/losses/cosine_similarity.hpp"
#include "traintap/losses/focal_crossentropy.hpp"
#include "traintap/losses/hinge.hpp"
#include "traintap/losses/huber.hpp"
#include "traintap/losses/kl_divergence.hpp"
#include "traintap/losses/log_cosh.hpp"
#include "traintap/losses/loss.hpp"
#include "traintap/losses/mean_absolute_error.hpp"
#include "traintap/losses/mean_squared_error.hpp"
#include "traintap/losses/overlap.hpp"
#include "traintap/losses/poisson.hpp"
#include "traintap/losses/relative_errors.hpp"
#include "traintap/losses/sparse_categorical_crossentropy.hpp"
#include "traintap/losses/with_gradient.hpp"

#include "traintap/metrics/confusion.hpp"
#include "traintap/metrics/errors.hpp"
#include "traintap/metrics/means.hpp"
#include "traintap/metrics/per_class.hpp"

#include "traintap/optimizers/adagrad.hpp"
#include "traintap/optimizers/adam.hpp"
#include "traintap/optimizers/rmsprop.hpp"
#include "traintap/optimizers/sgd.hpp"

#include "traintap/data/csv.hpp"
#include "traintap/data/npy_stream.hpp"
#include "traintap/data/sequences.hpp"

#include "traintap/capture/collector.hpp"
#include "traintap/capture/filter.hpp"

#include "traintap/model/export_onnx.hpp"
#include "traintap/model/load_model.hpp"
#include "traintap/model/model.hpp"

#include "traintap/analysis/loss_by_epoch.hpp"
#include "traintap/analysis/write_report.hpp"
#include "traintap/report/live_report.hpp"
#include "traintap/report/report_options.hpp"
#include "traintap/report/write_report.hpp"

#include "traintap/callbacks/best_weights.hpp"
#include "traintap/callbacks/coverage.hpp"
#include "traintap/callbacks/coverage_results.hpp"
#include "traintap/callbacks/csv_logger.hpp"
#include "traintap/callbacks/early_stopping.hpp"
#include "traintap/callbacks/learning_rate_scheduler.hpp"
#include "traintap/callbacks/nan_guard.hpp"
#include "traintap/callbacks/print_values.hpp"
#include "traintap/callbacks/progress_bar.hpp"
#include "traintap/callbacks/reduce_lr_on_plateau.hpp"
#include "traintap/callbacks/row_dynamics.hpp"
#include "traintap/callbacks/tensorboard.hpp"

#include "traintap/train/options.hpp"
#include "traintap/train/trainer.hpp"

#include "traintap/replay/first_difference.hpp"
#include "traintap/replay/flight_recorder.hpp"
#include "traintap/replay/rewind.hpp"
#include "traintap/replay/stored_run.hpp"

#include "traintap/blame/explain_spike.hpp"
#include "traintap/blame/influential_rows.hpp"

#include "traintap/diagnosis/diagnose.hpp"
#include "traintap/diagnosis/diagnosis.hpp"

#include "traintap/testing/check_loss.hpp"
#include "traintap/testing/check_loss_options.hpp"
#include "traintap/testing/check_model_gradient.hpp"
#include "traintap/testing/compare_losses.hpp"
#include "traintap/testing/evaluate_loss.hpp"

#pragma pop_macro("small")
#pragma pop_macro("max")
#pragma pop_macro("min")
