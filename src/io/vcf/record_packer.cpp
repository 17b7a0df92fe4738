#include "src/io/vcf/record_packer.hpp"

#include <utility>

#include "src/io/files/bgzf.hpp"

namespace plait {

void RecordPacker::start_contig(const std::string& name) {
  if (packed_.contigs.empty()) packed_.bytes.reserve(last_size_ + (last_size_ / 4));
  if (packed_.contigs.empty() || packed_.contigs.back() != name) packed_.contigs.push_back(name);
}

void RecordPacker::end_record(Range range) {
  const int contig = size_of(packed_.contigs) - 1;
  if (!compresses_) {
    packed_.marks.push_back({contig, range, packed_.bytes.size()});
    return;
  }
  if (waiting_.size() >= blocks::kMaxText) {
    std::size_t done = 0;
    for (; waiting_.size() - done >= blocks::kMaxText; done += blocks::kMaxText)
      blocks::append_block(std::string_view(waiting_).substr(done, blocks::kMaxText), packed_.bytes);
    waiting_.erase(0, done);
  }
  const u64 end = (u64{packed_.bytes.size()} << blocks::kOffsetShift) + waiting_.size();
  constexpr int kIndexWindowShift = 14;
  PackedVcf::Mark* last = packed_.marks.empty() ? nullptr : &packed_.marks.back();
  if (last != nullptr && last->contig == contig &&
      ((last->range.begin ^ (std::max(range.end, last->range.end) - 1)) >> kIndexWindowShift) == 0) {
    last->end = end;
    ++last->records;
  } else {
    packed_.marks.push_back({contig, range, end});
  }
}

PackedVcf RecordPacker::take() {
  if (!waiting_.empty()) {
    blocks::append_block(waiting_, packed_.bytes);
    waiting_.clear();
    packed_.marks.back().end = u64{packed_.bytes.size()} << blocks::kOffsetShift;
  }
  last_size_ = packed_.bytes.size();
  return std::exchange(packed_, {});
}

}  // namespace plait
