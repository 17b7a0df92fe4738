#include "callers/gvcf/block_layout.hpp"

#include <algorithm>
#include <utility>

namespace plait::gvcf {

// A record covers the bases of its REF. If the output omits that record, those bases get a no-call block.
std::span<const RefBlockSpan> BlockLayout::find_spans(const Segment& segment, std::span<const Variant> records,
                                                      std::span<const Range> unresolved) {
  parts_.clear();
  spans_.clear();
  auto next = records.begin();
  int covered = 0;
  int uncalled = 0;
  const auto fill = [&](Range range) {
    range.begin = std::max(range.begin, covered);
    add_spans(segment.contig, range.within({0, uncalled}), false);
    range.begin = std::max(range.begin, uncalled);
    for (auto part = std::ranges::upper_bound(unresolved, range.begin, {}, &Range::end);
         part != unresolved.end() && part->begin < range.end; ++part) {
      add_spans(segment.contig, {range.begin, part->begin}, true);
      add_spans(segment.contig, range.within(*part), false);
      range.begin = part->end;
    }
    add_spans(segment.contig, range, true);
  };
  for (Range left : segment.wanted) {
    for (; next != records.end() && next->pos < left.end; ++next) {
      if (next->pos >= left.begin) {
        fill({std::exchange(left.begin, next->pos), next->pos});
        parts_.push_back({&*next});
      }
      int& reach = written_->overlaps(segment.contig, {next->pos, next->pos + 1}) ? covered : uncalled;
      reach = std::max(reach, next->end());
    }
    fill(left);
  }
  return spans_;
}

void BlockLayout::add_spans(int contig, Range range, bool is_called) {
  ploidies_->each_stretch(contig, range, [&](Range left, std::span<const int> ploidies) {
    while (!left.empty()) {
      const Range part = left.within({left.begin, ((left.begin / kTileGrid) + 1) * kTileGrid});
      parts_.push_back({nullptr, ploidies[0], is_called});
      spans_.push_back({part, is_called ? RefConfidence::of(ploidies[0]).one_copy() : AltCopiesCost()});
      left.begin = part.end;
    }
  });
}

}  // namespace plait::gvcf
