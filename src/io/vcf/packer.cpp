#include "src/io/vcf/packer.hpp"

#include <utility>

#include "src/io/files/bgzf.hpp"
#include "src/io/vcf/columns.hpp"

namespace plait {

void VcfPacker::add_text(std::string_view text) {
  while (!text.empty()) {
    const std::string_view part = text.substr(0, blocks::kMaxText - waiting_.size());
    text.remove_prefix(part.size());
    waiting_ += part;
    if (waiting_.size() == blocks::kMaxText) flush();
  }
}

void VcfPacker::add_block(std::string_view bytes, std::string_view text) {
  if (text.empty()) return;
  flush();
  packed_.bytes += bytes;
  mark(size() - bytes.size(), text);
}

PackedVcf VcfPacker::take() {
  flush();
  return std::exchange(packed_, {});
}

void VcfPacker::flush() {
  if (waiting_.empty()) return;
  const std::size_t start = size();
  if (compresses_) {
    blocks::append_block(waiting_, packed_.bytes);
  } else {
    packed_.bytes += waiting_;
  }
  mark(start, waiting_);
  waiting_.clear();
}

void VcfPacker::mark(std::size_t start, std::string_view text) {
  const int shift = compresses_ ? blocks::kOffsetShift : 0;
  std::size_t begin = 0;
  for (std::size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n', begin)) {
    std::string_view line = text.substr(begin, end - begin);
    if (!open_line_.empty()) line = open_line_ += line;
    begin = end + 1;
    if (const std::optional<VcfColumns> record = line.starts_with('#') ? std::nullopt : VcfColumns::of(line)) {
      if (packed_.contigs.empty() || packed_.contigs.back() != record->contig)
        packed_.contigs.emplace_back(record->contig);
      packed_.marks.push_back({size_of(packed_.contigs) - 1, record->range,
                               begin == text.size() ? u64{size()} << shift : (u64{start} << shift) + begin});
    }
    open_line_.clear();
  }
  open_line_ += text.substr(begin);
}

}  // namespace plait
