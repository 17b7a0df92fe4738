#include "src/io/reference.hpp"

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <unordered_map>

#include "plait/detail/bases.hpp"
#include "plait/error.hpp"
#include "src/io/hts_handles.hpp"
#include "src/io/line_reader.hpp"

namespace plait {
namespace {

/// Makes the text upper-case, and gaps and pads N. False if it has anything else, which only a stale index leads to.
bool to_letters(std::span<u8> text) {
  u8 foreign = 0;
  for (u8& c : text) {
    const u8 letter = c == '*' || c == '-' || c == '.' ? 'N' : c & ~0x20;
    foreign |= static_cast<u8>(letter - 'A') > 'Z' - 'A' ? 1 : 0;
    c = letter;
  }
  return foreign == 0;
}

}  // namespace

/// The columns of a .fai line after the name.
struct Layout {
  i64 length = 0;
  i64 offset = 0;
  i64 line_bases = 0;
  i64 line_bytes = 0;

  [[nodiscard]] i64 offset_of(i64 pos) const { return offset + (pos / line_bases * line_bytes) + (pos % line_bases); }
};

// htslib makes the index, but its own reader takes a call for each base.
struct Reference::Index {
  explicit Index(const std::string& path) {
    LineReader lines(path + ".fai");
    while (const auto line = lines.next()) {
      const std::vector<std::string_view> fields = split_fields(*line);
      if (fields.empty()) continue;
      Layout layout;
      std::size_t column = 0;
      bool valid = fields.size() == 5;
      for (i64* number : {&layout.length, &layout.offset, &layout.line_bases, &layout.line_bytes}) {
        ++column;
        valid = valid && std::from_chars(fields[column].begin(), fields[column].end(), *number).ec == std::errc() &&
                *number >= 0 && (number == &layout.offset || *number <= std::numeric_limits<int>::max());
      }
      if (!valid || (layout.length > 0 && (layout.line_bases == 0 || layout.line_bytes < layout.line_bases))) {
        throw Error(Fault::kInput, lines.place(), "this is not a FASTA index of contigs under 2.1 Gb",
                    "Make it again with samtools faidx");
      }
      if (layouts.emplace(fields[0], layout).second)
        contigs.push_back({std::string(fields[0]), static_cast<int>(layout.length)});
    }
  }

  std::vector<Contig> contigs;
  std::unordered_map<std::string, Layout> layouts;
};

struct Reference::Handles {
  hts::Bgzf file;
  std::vector<u8> text;
};

Reference::Reference(std::string path) : path_(std::move(path)) {
  open();
  index_ = std::make_shared<Index>(path_);
}

Reference::Reference(const Reference& other) : path_(other.path_), index_(other.index_) { open(); }

Reference::~Reference() = default;

void Reference::open() {
  handles_ = std::make_unique<Handles>();
  handles_->file.reset(bgzf_open(path_.c_str(), "r"));
  if (!handles_->file)
    throw Error(Fault::kInput, path_, hts::last_error(), "Check the reference's path and its permissions");
  const int compression = bgzf_compression(handles_->file.get());
  const auto exists = [&](const char* ending) { return std::filesystem::exists(path_ + ending); };
  const bool indexed = exists(".fai") && (compression == no_compression || exists(".gzi"));
  if (compression == gzip || (!indexed && fai_build(path_.c_str()) != 0)) {
    throw Error(Fault::kInput, path_, "it has no index, and none could be made",
                "It must be FASTA, plain or compressed with bgzip (not gzip); index it with samtools faidx");
  }
  if (compression == bgzf && bgzf_index_load(handles_->file.get(), path_.c_str(), ".gzi") != 0) {
    throw Error(Fault::kInput, path_, "its .gzi index cannot be read", "Make it again with samtools faidx");
  }
}

const std::vector<Contig>& Reference::contigs() const { return index_->contigs; }

bool Reference::has(const std::string& contig) const { return index_->layouts.contains(contig); }

void Reference::read_letters(const Contig& contig, Range range, std::span<u8> letters) {
  if (range.empty()) return;
  const auto known = index_->layouts.find(contig.name);
  bool whole = known != index_->layouts.end();
  if (whole) {
    const Layout& layout = known->second;
    const i64 first = layout.offset_of(range.begin);
    std::vector<u8>& text = handles_->text;
    text.resize(layout.offset_of(range.end - 1) + 1 - first);
    whole = bgzf_useek(handles_->file.get(), first, SEEK_SET) == 0 &&
            bgzf_read(handles_->file.get(), text.data(), text.size()) == std::ssize(text);
    for (int pos = range.begin; whole && pos < range.end;) {
      const auto count =
          static_cast<int>(std::min<i64>(range.end - pos, layout.line_bases - (pos % layout.line_bases)));
      const u8* line = &text[layout.offset_of(pos) - first];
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

}  // namespace plait
