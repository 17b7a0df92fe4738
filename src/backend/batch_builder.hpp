#pragma once

#include <vector>

#include "callers/error_model.hpp"
#include "plait/detail/window.hpp"
#include "plait/detail/window_batch.hpp"
#include "src/backend/read_picker.hpp"

namespace plait {

/// Where a slice of the batch was cut from.
struct SliceSource {
  u32 read = 0;
  Range offsets;
  Range reach;  ///< the contig positions of `offsets`
};

/// Cuts the picked reads to their windows, and lays them out for the device.
class BatchBuilder {
 public:
  explicit BatchBuilder(const ErrorModel& model) : model_(&model) {}

  void clear();
  void add_window(const Window& window, std::span<const Event> seeds, RefView ref, const ReadSet& reads,
                  std::span<const PickedFragment> fragments);

  [[nodiscard]] const WindowBatch& batch() const { return batch_; }
  /// These match `batch().slices`.
  [[nodiscard]] std::span<const SliceSource> sources() const { return sources_; }
  [[nodiscard]] std::span<const ReadSummary> summaries() const { return summaries_; }
  [[nodiscard]] std::span<const double> floors() const { return floors_; }

 private:
  struct Context {
    const Window* window;
    std::span<const Event> seeds;
    RefView ref;
    const ReadSet* reads;
  };

  bool add_slice(const Context& context, u32 read_index, Range span, u32 fragment);
  std::span<const GapQuality> gap_profile(const Context& context, u16 library);
  void add_gap_qualities(const Read& read, Range offsets, std::span<const GapQuality> profile, int origin);

  const ErrorModel* model_;
  WindowBatch batch_;
  Buffer<SliceSource> sources_;
  Buffer<ReadSummary> summaries_;
  Buffer<double> floors_;
  std::vector<u16> profiled_;             ///< the libraries met in the current window
  std::vector<GapQuality> gap_profiles_;  ///< [index in profiled_][position]
};

}  // namespace plait
