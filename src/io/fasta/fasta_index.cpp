#include "src/io/fasta/fasta_index.hpp"

#include <spdlog/spdlog.h>

#include <unistd.h>
#include <algorithm>
#include <charconv>
#include <filesystem>
#include <fstream>
#include <set>

#include "plait/error.hpp"
#include "src/io/files/path_checks.hpp"
#include "src/io/files/pending_file.hpp"
#include "src/io/hts/handles.hpp"
#include "src/io/text/fields.hpp"
#include "src/io/text/line_reader.hpp"
#include "src/io/text/table_cells.hpp"

namespace plait::fasta {
namespace {

/// Saves atomically, because another run may be reading the index.
void try_to_save(const std::string& from, const std::string& to) {
  try {
    files::PendingFile file(to);
    std::ifstream source(from, std::ios::binary);
    file.write(std::string(std::istreambuf_iterator<char>(source), {}));
    file.commit();
  } catch (const Error&) {
    spdlog::info("{} cannot be saved, so each run makes it again", to);
  }
}

/// Writes each contig's bases on a single line.
void copy_fasta(const std::string& path, std::ostream& out) {
  text::LineReader lines(path);
  std::set<std::string, std::less<>> names;
  while (const auto raw = lines.next()) {
    const std::string_view line = text::trimmed(*raw);
    if (line.empty() || line.starts_with(';') || line.starts_with('#')) continue;
    if (line.starts_with('>')) {
      const std::vector<std::string_view> words = text::split_fields(line.substr(1));
      if (words.empty() || !names.emplace(words[0]).second)
        throw Error(Fault::kInput, lines.place(), "the contig has no name, or that of an earlier one",
                    "Give each its own");
      out << (names.size() > 1 ? "\n>" : ">") << words[0] << '\n';
      continue;
    }
    const auto is_base = [](char c) {
      return std::isalpha(static_cast<unsigned char>(c)) != 0 || c == '*' || c == '-' || c == '.';
    };
    for (const std::string_view bases : text::split_fields(line)) {
      if (names.empty() || !std::ranges::all_of(bases, is_base))
        throw Error(Fault::kInput, lines.place(), "this is not FASTA: a line is >NAME, or the bases after one",
                    "Correct it");
      out << bases;
    }
  }
  if (names.empty()) throw Error(Fault::kInput, path, "it has no contig", "Give a FASTA file");
  out << '\n';
}

}  // namespace

FastaIndex::FastaIndex(const std::string& path) : indexed_path_(path) {
  htsCompression compression = gzip;
  if (!files::is_pipe(path) && !files::is_url(path)) {
    const hts::Bgzf file(bgzf_open(path.c_str(), "r"));
    if (!file) hts::fail_to_read(path, "Check the reference's path and its permissions");
    compression = static_cast<htsCompression>(bgzf_compression(file.get()));
    if (compression == bgzf && bgzf_check_EOF(file.get()) == 0)
      throw Error(Fault::kInput, path, "the file is cut short", "Copy or compress it again");
  }
  const bool indexed = compression != gzip && files::exists(path + ".fai") &&
                       (compression == no_compression || files::exists(path + ".gzi"));
  if (!indexed && (compression == gzip || !index_in_place(path, compression == bgzf))) index_a_copy(path);
  read_layouts();
}

bool FastaIndex::index_in_place(const std::string& path, bool compressed) {
  spdlog::info("{} has no index: making one", path);
  indexed_path_ = scratch_.file("link");
  const std::string fai = scratch_.file("link.fai");
  const std::string gzi = scratch_.file("link.gzi");
  if (symlink(std::filesystem::absolute(path).c_str(), indexed_path_.c_str()) != 0) scratch_.fail();
  if (const hts::Silence silence; fai_build(indexed_path_.c_str()) != 0) return false;
  try {
    read_layouts();
  } catch (const Error&) {
    return false;
  }
  // htslib counts the spaces within a line as if they stood at its end.
  if (std::ranges::any_of(layouts_, [](const auto& one) { return one.second.line_bytes > one.second.line_bases + 2; }))
    return false;
  if (files::is_stream(path)) return true;
  if (compressed) try_to_save(gzi, path + ".gzi");
  if (!files::exists(path + ".fai")) try_to_save(fai, path + ".fai");
  return true;
}

void FastaIndex::index_a_copy(const std::string& path) {
  spdlog::info(
      "{} cannot be indexed as it is: making a temporary copy. Plain or bgzipped FASTA in even lines needs none", path);
  indexed_path_ = scratch_.file("copy");
  scratch_.file("copy.fai");
  std::ofstream out(indexed_path_, std::ios::binary);
  copy_fasta(path, out);
  if (!out.flush()) scratch_.fail();
  errno = 0;
  if (fai_build(indexed_path_.c_str()) == 0) return;
  if (errno == ENOSPC || errno == EDQUOT) scratch_.fail();
  throw Error(Fault::kInput, path, "it ends in a contig without bases", "Check that the file is whole");
}

// htslib's own FASTA reader makes a call for each base, so Reference reads the file itself and needs the layouts.
void FastaIndex::read_layouts() {
  contigs_.clear();
  layouts_.clear();
  text::LineReader lines(indexed_path_ + ".fai");
  while (const auto line = lines.next()) {
    const std::vector<std::string_view> fields = text::split_fields(*line);
    if (fields.empty()) continue;
    Layout layout;
    std::size_t column = 0;
    bool valid = fields.size() == 5;
    for (i64* number : {&layout.length, &layout.offset, &layout.line_bases, &layout.line_bytes}) {
      ++column;
      const i64 limit = number == &layout.offset ? i64{1} << 48 : std::numeric_limits<int>::max();
      valid = valid && std::from_chars(fields[column].begin(), fields[column].end(), *number).ec == std::errc() &&
              *number >= 0 && *number <= limit;
    }
    // A line ends in LF or CRLF, perhaps after a few spaces.
    constexpr int kMaxLineEnd = 16;
    if (!valid || (layout.length > 0 && (layout.line_bases == 0 || layout.line_bytes < layout.line_bases ||
                                         layout.line_bytes > layout.line_bases + kMaxLineEnd))) {
      throw Error(Fault::kInput, lines.place(), "this is not a FASTA index of contigs under 2.1 Gb",
                  "Make it again with samtools faidx");
    }
    if (layouts_.emplace(fields[0], layout).second)
      contigs_.push_back({std::string(fields[0]), static_cast<int>(layout.length)});
  }
  if (contigs_.empty())
    throw Error(Fault::kInput, indexed_path_ + ".fai", "it has no contig", "Make it again with samtools faidx");
}

const FastaIndex::Layout* FastaIndex::find(const std::string& contig) const {
  const auto known = layouts_.find(contig);
  return known == layouts_.end() ? nullptr : &known->second;
}

}  // namespace plait::fasta
