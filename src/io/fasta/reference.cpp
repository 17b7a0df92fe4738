#include "src/io/fasta/reference.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>

#include "plait/detail/base/bases.hpp"
#include "plait/error.hpp"
#include "src/io/hts/handles.hpp"
#include "src/io/text/fields.hpp"
#include "src/io/text/line_reader.hpp"

namespace plait::fasta {
namespace {

constexpr std::string_view kLineSpace = " \t\r\n";

/// Converts to upper case, and gaps and pads to N. Returns false for any other character, which means a stale index.
bool to_letters(std::span<u8> text) {
  u8 invalid = 0;
  for (u8& c : text) {
    const u8 letter = c == '*' || c == '-' || c == '.' ? 'N' : c & ~0x20;
    invalid |= static_cast<u8>(letter - 'A') > 'Z' - 'A' ? 1 : 0;
    c = letter;
  }
  return invalid == 0;
}

}  // namespace

Reference::Reference(std::string path) : path_(std::move(path)), index_(std::make_shared<FastaIndex>(path_)) {
  open();
  // Only a sample of the contigs is checked here. The others are checked when they are first read.
  constexpr int kSampledContigs = 32;
  const int last = size_of(contigs()) - 1;
  for (int index = 0; index < last; index += 1 + (last / kSampledContigs)) check_layout(contigs()[index].name);
  check_layout(contigs().back().name);
}

void Reference::open() {
  hts::Bgzf file(bgzf_open(indexed_path().c_str(), "r"));
  if (!file) hts::fail_to_read(path_, "Check the reference's path and its permissions");
  file_ = std::move(file);
  if (bgzf_compression(file_.get()) == bgzf && bgzf_index_load(file_.get(), indexed_path().c_str(), ".gzi") != 0)
    throw Error(Fault::kInput, path_, "its .gzi index cannot be read", "Make it again with samtools faidx");
}

bool Reference::read(i64 first, i64 count) {
  text_.resize(count);
  const ssize_t got = bgzf_useek(file_.get(), first, SEEK_SET) == 0 ? bgzf_read(file_.get(), text_.data(), count) : -1;
  text_.resize(std::max<ssize_t>(0, got));
  return got == count;
}

std::optional<int> Reference::length_of(const std::string& contig) const {
  const FastaIndex::Layout* layout = index_->find(contig);
  return layout == nullptr ? std::nullopt : std::optional<int>(layout->length);
}

void Reference::check_layout(const std::string& contig) {
  const FastaIndex::Layout* layout = index_->find(contig);
  if (layout == nullptr || layout == checked_ || layout->length == 0) return;
  const auto fail = [&](const std::string& found) {
    throw Error(
        Fault::kInput, path_,
        fmt::format("its .fai belongs to another file: that has {} with {} bases from byte {}, where this has {}",
                    contig, layout->length, layout->offset, found),
        "Check that the file is whole, and make the index again with samtools faidx");
  };
  std::string_view title;
  for (i64 reach = 256; title.empty(); reach *= 16) {
    const i64 first = std::max<i64>(0, layout->offset - reach);
    if (!read(first, layout->offset - first) || !text_.ends_with('\n')) fail("no start of a line");
    const std::string_view before = std::string_view(text_).substr(0, text_.find_last_not_of(kLineSpace) + 1);
    const std::size_t start = before.rfind('\n');
    if (start != std::string_view::npos || first == 0) title = before.substr(start + 1);
    if (title.empty() && (first == 0 || reach > static_cast<i64>(text::kMaxLineBytes) / 16)) fail("no name");
  }
  const std::vector<std::string_view> words = text::split_fields(title.substr(1));
  if (!title.starts_with('>') || words.empty()) fail("the bases of another contig");
  if (words[0] != contig) fail("contig " + std::string(words[0]));

  constexpr int kLookAheadBytes = 64;
  read(layout->offset_of(layout->length - 1), kLookAheadBytes);
  const std::size_t next = text_.find_first_not_of(kLineSpace, 1);
  if (text_.empty() || kLineSpace.find(text_[0]) != std::string_view::npos ||
      (next != std::string_view::npos && (text_[next] != '>' || text_[next - 1] != '\n')))
    fail("a contig of another length, or other lines");
  checked_ = layout;
}

void Reference::read_letters(const Contig& contig, Range range, std::span<u8> letters) {
  if (range.empty()) return;
  check_layout(contig.name);
  const FastaIndex::Layout* layout = index_->find(contig.name);
  bool whole = layout != nullptr && range.end <= layout->length;
  if (whole) {
    const i64 first = layout->offset_of(range.begin);
    whole = read(first, layout->offset_of(range.end - 1) + 1 - first);
    for (int pos = range.begin; whole && pos < range.end;) {
      const auto count =
          static_cast<int>(std::min<i64>(range.end - pos, layout->line_bases - (pos % layout->line_bases)));
      const u8* line = reinterpret_cast<const u8*>(&text_[layout->offset_of(pos) - first]);
      whole = pos == range.begin || line[-1] == '\n';
      std::copy_n(line, count, &letters[pos - range.begin]);
      pos += count;
    }
  }
  if (!whole || !to_letters(letters)) {
    throw Error(Fault::kInput, path_, "there are no bases where its index puts " + region_name(contig, range),
                "Check that the file is whole, and make the index again with samtools faidx");
  }
}

void Reference::fetch(const Contig& contig, Range range, std::span<u8> bases) {
  read_letters(contig, range, bases);
  for (u8& base : bases) base = encode_base(static_cast<char>(base));
}

std::string Reference::letters(const Contig& contig, Range range) {
  std::string letters(range.length(), 'N');
  read_letters(contig, range, {reinterpret_cast<u8*>(letters.data()), letters.size()});
  return letters;
}

}  // namespace plait::fasta
