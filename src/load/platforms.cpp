#include "src/load/platforms.hpp"

#include <boost/algorithm/string/predicate.hpp>

#include "plait/detail/base/limits.hpp"
#include "plait/detail/base/phred.hpp"
#include "plait/error.hpp"
#include "src/io/alignments/record_cursor.hpp"

namespace plait::load {
namespace {

/// The file is read until each read group has the first of these in records, or the file the second in bases.
constexpr int kEnoughReads = 40;
constexpr i64 kMostBases = 6'000'000;
/// By their qualities, HiFi reads are wrong in fewer bases than this, and Nanopore reads in more.
constexpr double kMostHifiErrors = 0.008;

struct Glimpse {
  int reads = 0;
  int paired = 0;
  i64 bases = 0;
  i64 long_bases = 0;  ///< of unpaired reads that are too long for short ones
  std::array<i64, 256> long_qualities{};

  void add(const Read& read) {
    ++reads;
    paired += read.has(flag::kPaired) ? 1 : 0;
    bases += size_of(read.quals);
    if (read.has(flag::kPaired) || size_of(read.quals) <= kMaxReadLength) return;
    long_bases += size_of(read.quals);
    for (const u8 quality : read.quals) ++long_qualities[quality];
  }

  [[nodiscard]] Platform platform(std::optional<Platform> in_header) const {
    if (2 * long_bases <= bases) return 2 * paired > reads ? Platform::kShort : in_header.value_or(Platform::kShort);
    double errors = 0;
    for (int quality = 0; quality < size_of(long_qualities); ++quality)
      errors += static_cast<double>(long_qualities[quality]) * probability_of(quality);
    if (in_header && *in_header != Platform::kShort) return *in_header;
    return errors < kMostHifiErrors * static_cast<double>(long_bases) ? Platform::kHifi : Platform::kNanopore;
  }
};

std::optional<Platform> platform_named(std::string_view name) {
  if (name.empty()) return {};
  if (boost::icontains(name, "PACBIO") || boost::iequals(name, "HIFI")) return Platform::kHifi;
  return boost::iequals(name, "ONT") || boost::icontains(name, "NANOPORE") ? Platform::kNanopore : Platform::kShort;
}

void read_on(const alignments::AlignmentFile& file, const fasta::Reference& reference,
             std::map<std::string, Glimpse, std::less<>>& groups, Glimpse& all) {
  alignments::RecordCursor cursor(file, reference.indexed_path(), groups.size() > 1);
  std::size_t full = 0;
  for (int contig = 0; contig < size_of(file.contigs()); ++contig) {
    const Interval whole{contig, {0, file.contigs()[contig].length}};
    if (!reference.has(file.contigs()[contig].name) || file.bytes(whole) == 0) continue;
    for (cursor.seek(whole); cursor.advance();) {
      all.add(cursor.read());
      const auto own = groups.size() == 1 ? groups.begin() : groups.find(cursor.read_group());
      if (own != groups.end() && !cursor.read().quals.empty()) {
        own->second.add(cursor.read());
        full += own->second.reads == kEnoughReads ? 1 : 0;
      }
      if (full == groups.size() || all.bases + all.reads >= kMostBases) return;
    }
  }
}

}  // namespace

alignments::GroupPlatforms find_platforms(const alignments::AlignmentFile& file, const fasta::Reference& reference) {
  std::map<std::string, Glimpse, std::less<>> groups;
  for (const auto& [id, library] : file.read_groups()) groups[id];
  if (groups.empty()) groups[""];
  Glimpse all;
  try {
    read_on(file, reference, groups, all);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the run reports it, if it needs those reads
  }
  alignments::GroupPlatforms platforms;
  for (const auto& [id, own] : groups) {
    const std::optional<Platform> in_header = platform_named(file.platform_of(id));
    if (own.reads > 0) {
      platforms[id] = own.platform(in_header);
      continue;
    }
    // A group without reads here is like the others, unless its PL is another than theirs.
    const auto twin = std::ranges::find_if(groups, [&](const auto& other) {
      return other.second.reads > 0 && platform_named(file.platform_of(other.first)) == in_header;
    });
    platforms[id] = twin != groups.end() ? twin->second.platform(in_header) : in_header.value_or(all.platform({}));
  }
  return platforms;
}

}  // namespace plait::load
