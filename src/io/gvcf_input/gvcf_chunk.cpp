#include "src/io/gvcf_input/gvcf_chunk.hpp"

#include <cstring>
#include <filesystem>

#include "plait/error.hpp"
#include "src/io/files/bgzf.hpp"
#include "src/io/gvcf_input/gvcf_values.hpp"
#include "src/io/text/line_reader.hpp"

namespace plait::gvcf_input {
namespace {

constexpr int kNoMore = std::numeric_limits<int>::max();

/// Appends a file's BGZF blocks to a text, and remembers where each came from.
class BlockAppender {
 public:
  BlockAppender(const GvcfFile& file, u64 offset, std::string& text)
      : name_(&file.path),
        reader_(file.bgzf_path),
        size_(std::filesystem::file_size(file.bgzf_path)),
        next_(offset >> files::kOffsetShift),
        text_(&text) {}

  /// Appends until the text has the whole line that begins at `start`. Returns its end, or npos after the last line.
  std::size_t line_end(std::size_t start) {
    for (std::size_t searched = start;;) {
      if (const std::size_t end = text_->find('\n', searched); end != std::string::npos) return end;
      searched = std::max(searched, text_->size());
      if (searched - start > text::kMaxLineBytes)
        throw Error(Fault::kInput, *name_, "a line is longer than 256 MiB", "Check that this is the right file");
      if (next_ >= size_) return start < text_->size() ? text_->size() : std::string::npos;
      append();
    }
  }

  [[nodiscard]] u64 offset_of(std::size_t place) const {
    const auto& [start, block] = *std::prev(std::ranges::upper_bound(starts_, place, {}, &Start::first));
    return (block << files::kOffsetShift) + (place - start);
  }

 private:
  using Start = std::pair<std::size_t, u64>;

  void append() {
    reader_.read(next_);
    starts_.emplace_back(text_->size(), next_);
    next_ += reader_.bytes().size();
    *text_ += reader_.text();
  }

  const std::string* name_;
  files::BgzfReader reader_;
  u64 size_;
  u64 next_;
  std::string* text_;
  std::vector<Start> starts_;
};

/// For texts of a few bytes, a loop that the compiler can see is much faster than a call of memcmp.
[[gnu::always_inline]] inline bool has_at(std::string_view line, std::size_t place, std::string_view text) {
  if (line.size() < place + text.size()) return false;
  bool same = true;
  for (std::size_t index = 0; index < text.size(); ++index) same &= line[place + index] == text[index];
  return same;
}

/// `rest` is a line from after POS. The usual block has no ID and one base of REF.
bool is_block(std::string_view rest) {
  constexpr std::string_view kUsualAlt = "\t<NON_REF>\t";
  constexpr std::size_t kAfterRef = 4;
  if (rest.size() > kAfterRef + kUsualAlt.size() && has_at(rest, 0, "\t.\t") &&
      std::memcmp(&rest[kAfterRef], kUsualAlt.data(), kUsualAlt.size()) == 0)
    return true;
  return vcf::is_non_ref(text::nth_field(rest, '\t', 3));
}

}  // namespace

void GvcfChunk::read(const GvcfFile& file, const Contig& contig, Range range, int next_begin, Bookmark& bookmark) {
  text_.clear();
  blocks_.clear();
  variants_.clear();
  file_ = &file;
  contig_ = &contig;
  bookmark.next_pos = kNoMore;
  if (!bookmark.offset) return;
  BlockAppender appender(file, *bookmark.offset, text_);
  const std::string prefix = contig.name + '\t';
  std::size_t start = *bookmark.offset & (bit(files::kOffsetShift) - 1);
  for (std::size_t end = 0; (end = appender.line_end(start)) != std::string::npos; start = end + 1) {
    std::string_view line(&text_[start], end - start);
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (has_at(line, 0, prefix)) {
      if (!add_line({line.begin() + prefix.size(), line.end()}, start, line.size(), range, bookmark)) break;
    } else if (!line.empty() && !line.starts_with('#')) {
      if (blocks_.empty() && variants_.empty())
        throw Error(Fault::kInput, file.path, "its index does not lead to " + contig.name,
                    "Make the index again with tabix");
      break;
    }
  }
  const std::size_t resume = first_reaching(next_begin, bookmark.next_pos == kNoMore ? std::string::npos : start);
  bookmark.offset = resume == std::string::npos ? std::nullopt : std::optional(appender.offset_of(resume));
  std::erase_if(variants_,
                [&](const Line& line) { return line.pos < range.begin && record_of(line).range.end <= range.begin; });
}

bool GvcfChunk::add_line(std::string_view line, std::size_t start, std::size_t length, Range range,
                         Bookmark& bookmark) {
  u32 position = 0;
  const auto [after, error] = std::from_chars(line.begin(), line.end(), position);
  const Line added{static_cast<int>(position - 1), static_cast<u32>(length), start};
  if (error != std::errc() || position < 1 || after == line.end() || *after != '\t' ||
      std::cmp_greater(position, contig_->length))
    refuse_record(file_->path, record_of(added), "lies at no position of its contig");
  if ((!blocks_.empty() && added.pos < blocks_.back().pos) || (!variants_.empty() && added.pos < variants_.back().pos))
    refuse_record(file_->path, record_of(added), "is out of order",
                  "Sort the file with bcftools sort, and index it again");
  if (added.pos >= range.end) {
    bookmark.next_pos = added.pos;
    return false;
  }
  (is_block({after, line.end()}) ? blocks_ : variants_).push_back(added);
  return true;
}

std::size_t GvcfChunk::first_reaching(int pos, std::size_t otherwise) const {
  auto block = std::ranges::upper_bound(blocks_, pos, {}, &Line::pos);
  if (block != blocks_.begin() && record_of(*std::prev(block)).range.end > pos) --block;
  const auto variant = std::ranges::find_if(variants_, [&](const Line& line) {
    return line.pos + static_cast<i64>(line.length) > pos && record_of(line).range.end > pos;
  });
  return std::min({otherwise, block == blocks_.end() ? otherwise : block->start,
                   variant == variants_.end() ? otherwise : variant->start});
}

std::optional<vcf::RecordView> GvcfChunk::block_at(int pos) const {
  const auto after = std::ranges::upper_bound(blocks_, pos, {}, &Line::pos);
  if (after == blocks_.begin()) return {};
  const vcf::RecordView block = record_of(*std::prev(after));
  return block.range.end > pos ? std::optional(block) : std::nullopt;
}

}  // namespace plait::gvcf_input
