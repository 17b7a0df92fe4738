#include "src/backend/read_picker.hpp"

#include <algorithm>
#include <map>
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
  if (std::ranges::min(depths) >= rules_.max_depth()) return false;
  for (int& depth : depths) ++depth;
  return true;
}

void ReadPicker::pair_up(std::span<const Entry> entries, Range core) {
  own_.clear();
  const auto coverage = [&](u32 read) { return reads_->reaches()[read].within(core).length(); };
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const Entry& entry = entries[i];
    // A supplementary record repeats bases of a read that is already here.
    if (i > 0 && entries[i - 1].name_hash == entry.name_hash && (entry.flags & flag::kSupplementary) != 0) continue;
    PickedFragment& fragment = own_.emplace_back(PickedFragment{.lead = entry.read});
    if (i + 1 < entries.size() && entries[i + 1].name_hash == entry.name_hash &&
        are_mates((*reads_)[entry.read], (*reads_)[entries[i + 1].read])) {
      fragment.mate = entries[++i].read;
      if (coverage(fragment.mate) > coverage(fragment.lead)) std::swap(fragment.lead, fragment.mate);
    }
  }
}

// Pairs with the same two ends are copies of one molecule that nobody flagged, and share its errors. Amplicons all have
// the same ends, so where most fragments would go, none does.
void ReadPicker::merge_copies() {
  ends_.clear();
  for (int index = 0; index < size_of(own_); ++index) {
    const Read read = (*reads_)[own_[index].lead];
    if (!read.has(flag::kPaired) || read.mate_pos < 0 || read.template_length == 0) continue;
    ends_.push_back({{read.library, std::min(read.pos, read.mate_pos), std::abs(i64{read.template_length})}, index});
  }
  std::ranges::sort(ends_);
  const auto is_copy = [&](std::size_t i) { return ends_[i].first == ends_[i - 1].first; };
  int copies = 0;
  for (std::size_t i = 1; i < ends_.size(); ++i) copies += is_copy(i) ? 1 : 0;
  if (copies == 0 || 4 * copies > 3 * size_of(own_)) return;
  for (std::size_t i = 1; i < ends_.size(); ++i) {
    if (is_copy(i)) own_[ends_[i].second].lead = PickedFragment::kNoMate;
  }
  std::erase_if(own_, [](const PickedFragment& fragment) { return fragment.lead == PickedFragment::kNoMate; });
  left_out_.copies += copies;
}

void ReadPicker::thin_starts() {
  std::map<int, int> taken;
  left_out_.too_deep += static_cast<int>(std::erase_if(own_, [&](const PickedFragment& fragment) {
    return ++taken[reads_->positions()[fragment.lead]] > rules_.max_per_start;
  }));
}

std::span<const PickedFragment> ReadPicker::pick(Range core, int ploidy) {
  rules_.ploidy = ploidy;
  collect(core);
  fragments_.clear();
  left_out_ = {};
  for (auto first = entries_.begin(), last = first; first != entries_.end(); first = last) {
    while (last != entries_.end() && last->sample == first->sample) ++last;
    pair_up({first, last}, core);
    if (rules_.merge_copies) merge_copies();
    if (rules_.max_per_start > 0) thin_starts();
    depths_.clear();
    for (const PickedFragment& fragment : own_) {
      if (size_of(own_) <= rules_.max_depth() || has_room(fragment, core)) {
        fragments_.push_back(fragment);
      } else {
        ++left_out_.too_deep;
      }
    }
  }
  return fragments_;
}

}  // namespace plait
