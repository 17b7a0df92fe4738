#include "src/backend/read_picker.hpp"

#include <algorithm>
#include <tuple>

#include "src/reads/mates.hpp"

namespace plait {

void ReadPicker::start_segment(const ReadSet& reads, Extent own_reads) {
  reads_ = &reads;
  own_reads_ = own_reads;
  reach_from_pos_ = {};
  for (u32 read = own_reads.first; read < own_reads.end(); ++read) {
    reach_from_pos_ = reach_from_pos_.hull(reads.reaches()[read].shifted(-reads.positions()[read]));
  }
}

void ReadPicker::collect(Range core) {
  entries_.clear();
  const std::span<const int> positions = own_reads_.of(reads_->positions());
  const auto first = std::ranges::lower_bound(positions, core.begin - reach_from_pos_.end);
  for (auto pos = first; pos != positions.end() && *pos < core.end - reach_from_pos_.begin; ++pos) {
    const u32 index = own_reads_.first + (pos - positions.begin());
    if (reads_->reaches()[index].within(core).empty()) continue;
    const Read read = (*reads_)[index];
    entries_.push_back({read.name_hash, index, read.sample, read.flags});
  }
  // The supplementary flag is the highest, so those records follow the primary ones of their name.
  std::ranges::sort(entries_, {}, [](const Entry& e) { return std::tuple(e.sample, e.name_hash, e.flags, e.read); });
}

// Depth is judged at points along the core, so a shallow part keeps its reads beside a deep one.
bool ReadPicker::has_room(const PickedFragment& fragment, Range core) {
  constexpr int kSpacing = 8;
  Range reach = reads_->reaches()[fragment.lead];
  if (fragment.mate != PickedFragment::kNoMate) reach = reach.hull(reads_->reaches()[fragment.mate]);
  reach = reach.within(core).shifted(-core.begin);
  depths_.resize((core.length() / kSpacing) + 1);
  const std::span<int> depths(depths_.begin() + (reach.begin / kSpacing),
                              depths_.begin() + ((reach.end - 1) / kSpacing) + 1);
  if (std::ranges::min(depths) >= kMaxDepth) return false;
  for (int& depth : depths) ++depth;
  return true;
}

std::span<const PickedFragment> ReadPicker::pick(Range core) {
  collect(core);
  fragments_.clear();
  downsampled_ = false;
  const auto coverage = [&](u32 read) { return reads_->reaches()[read].within(core).length(); };
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    const Entry& entry = entries_[i];
    const bool new_sample = i == 0 || entries_[i - 1].sample != entry.sample;
    if (new_sample) depths_.clear();
    // A supplementary record repeats bases of a read that is already here.
    if (!new_sample && entries_[i - 1].name_hash == entry.name_hash && (entry.flags & flag::kSupplementary) != 0)
      continue;

    PickedFragment fragment{.lead = entry.read};
    if (i + 1 < entries_.size() && entries_[i + 1].name_hash == entry.name_hash &&
        are_mates((*reads_)[entry.read], (*reads_)[entries_[i + 1].read])) {
      fragment.mate = entries_[++i].read;
      if (coverage(fragment.mate) > coverage(fragment.lead)) std::swap(fragment.lead, fragment.mate);
    }
    if (size_of(entries_) <= kMaxDepth || has_room(fragment, core)) {
      fragments_.push_back(fragment);
    } else {
      downsampled_ = true;
    }
  }
  return fragments_;
}

}  // namespace plait
