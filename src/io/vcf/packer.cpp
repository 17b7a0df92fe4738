#include "src/io/vcf/packer.hpp"

#include <algorithm>
#include <utility>

#include "src/io/files/bgzf.hpp"

namespace plait::vcf {
namespace {

/// A mark's `end` is this plus an offset in `waiting_`, until that part is compressed.
constexpr u64 kWaiting = bit(63);

}  // namespace

void VcfPacker::set_contig(std::string_view name) {
  if (packed_.contigs.empty() || packed_.contigs.back() != name) packed_.contigs.emplace_back(name);
}

void VcfPacker::add(const VcfRecord& record) {
  const std::string& contig = packed_.contigs.back();
  encoding_.bcf == nullptr ? append_line(contig, record, buffer())
                           : encoding_.bcf->append(encoding_.bcf->contig(contig), record, buffer());
  end_record(record.range);
}

void VcfPacker::add_encoded(std::string_view bytes, Range range) {
  buffer() += bytes;
  end_record(range);
}

void VcfPacker::copy(const RecordView& record) {
  set_contig(record.contig);
  if (encoding_.bcf == nullptr) {
    buffer().append(record.line) += '\n';
  } else {
    encoding_.bcf->append_line(record.line, buffer());
  }
  end_record(record.range);
}

void VcfPacker::copy_text(std::string_view text, std::string_view bgzf_block) {
  if (text.empty()) return;
  if (!bgzf_block.empty()) compress(true);
  const u64 start = u64{size()} << files::kOffsetShift;
  packed_.bytes += bgzf_block;
  for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end) {
    end = std::min(text.size() - 1, text.find('\n', begin)) + 1;
    open_line_ += text.substr(begin, end - begin);
    if (bgzf_block.empty()) waiting_ += text.substr(begin, end - begin);
    if (!open_line_.ends_with('\n')) break;
    const RecordView record(open_line_);
    set_contig(record.contig);
    bgzf_block.empty() ? end_record(record.range)
                       : mark(record.range, end == text.size() ? u64{size()} << files::kOffsetShift : start + end);
    open_line_.clear();
  }
}

void VcfPacker::end_record(Range range) {
  constexpr std::size_t kBatchBytes = std::size_t{16} << 20;
  mark(range, encoding_.compressed ? kWaiting + waiting_.size() : size());
  if (waiting_.size() >= (compressor_ ? kBatchBytes : files::kMaxBlockData)) compress(false);
}

void VcfPacker::mark(Range range, u64 end) {
  constexpr int kIndexWindowShift = 14;
  const int contig = size_of(packed_.contigs) - 1;
  PackedVcf::Mark* last = packed_.marks.empty() ? nullptr : &packed_.marks.back();
  if (encoding_.compressed && last != nullptr && last->contig == contig &&
      ((last->range.begin ^ (std::max(range.end, last->range.end) - 1)) >> kIndexWindowShift) == 0) {
    last->end = end;
    ++last->records;
  } else {
    packed_.marks.push_back({contig, range, end});
  }
}

void VcfPacker::compress(bool all) {
  const std::size_t bytes = all ? waiting_.size() : waiting_.size() / files::kMaxBlockData * files::kMaxBlockData;
  std::size_t block = size();
  if (bytes > 0)
    (compressor_ ? compressor_ : files::append_blocks)(std::string_view(waiting_).substr(0, bytes), packed_.bytes);
  waiting_.erase(0, bytes);
  auto next =
      std::ranges::partition_point(packed_.marks, [](const PackedVcf::Mark& one) { return one.end < kWaiting; });
  for (std::size_t before = 0; next != packed_.marks.end() && next->end - kWaiting < bytes; ++next) {
    for (; before + files::kMaxBlockData <= next->end - kWaiting; before += files::kMaxBlockData)
      block += files::block_size({reinterpret_cast<const u8*>(&packed_.bytes[block]), size() - block});
    next->end = (u64{block} << files::kOffsetShift) + (next->end - kWaiting - before);
  }
  // Indexes give the end of a block as the start of the next.
  for (; next != packed_.marks.end(); ++next)
    next->end = next->end == kWaiting + bytes ? u64{size()} << files::kOffsetShift : next->end - bytes;
}

PackedVcf VcfPacker::take() {
  if (encoding_.compressed) compress(true);
  PackedVcf packed = std::exchange(packed_, {});
  packed_.bytes.reserve(packed.bytes.size() + (packed.bytes.size() / 4));
  return packed;
}

}  // namespace plait::vcf
