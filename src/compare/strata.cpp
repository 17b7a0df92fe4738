#include "src/compare/strata.hpp"

#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "plait/detail/types/repeats.hpp"
#include "plait/error.hpp"
#include "src/io/regions/intervals.hpp"
#include "src/io/text/fields.hpp"
#include "src/io/text/line_reader.hpp"
#include "src/io/text/table_cells.hpp"

namespace plait::compare {
namespace {

/// A call is in a repeat stratum if the longest repeat of that kind at its position has one of `lengths`, in bases.
struct BuiltInStratum {
  std::string_view name;
  bool homopolymer;
  Range lengths;
};

constexpr int kAnyLength = 1 << 30;
constexpr auto kBuiltInStrata = std::to_array<BuiltInStratum>({{"*", false, {}},
                                                               {"homopolymer_4_6", true, {4, 7}},
                                                               {"homopolymer_7_11", true, {7, 12}},
                                                               {"homopolymer_12_20", true, {12, 21}},
                                                               {"homopolymer_21_plus", true, {21, kAnyLength}},
                                                               {"tandem_repeat_10_19", false, {10, 20}},
                                                               {"tandem_repeat_20_49", false, {20, 50}},
                                                               {"tandem_repeat_50_plus", false, {50, kAnyLength}},
                                                               {"no_repeat", false, {}},
                                                               {"TS_boundary", false, {}},
                                                               {"TS_contained", false, {}}});
constexpr int kFirstFileStratum = kBuiltInStrata.size();
constexpr int kContainedStratum = kFirstFileStratum - 1;
constexpr int kBoundaryStratum = kFirstFileStratum - 2;
constexpr int kNoRepeatStratum = kFirstFileStratum - 3;

/// Appends `file`, or throws an error about `place` if its name is taken.
void add_stratum(const StratumFile& file, Fault fault, const std::string& place, std::vector<StratumFile>& files) {
  if (std::ranges::count(kBuiltInStrata, file.name, &BuiltInStratum::name) > 0 ||
      std::ranges::count(files, file.name, &StratumFile::name) > 0)
    throw Error(fault, place, "there is already a stratum '" + file.name + "'", "Rename this one");
  files.push_back(file);
}

/// The length of the longest repeat of three or more units of `period` bases that touches `span`, or 0. A homopolymer
/// counts only for period 1.
int longest_run(std::string_view letters, Range span, int period) {
  const auto repeats = [&](int pos) {
    return pos >= 0 && pos + period < size_of(letters) && letters[pos] == letters[pos + period] && letters[pos] != 'N';
  };
  int longest = 0;
  // Three units give two periods of consecutive matches, so one probe per period finds every repeat.
  for (int probe = span.begin - (2 * period); probe < span.end + period; probe += period) {
    if (!repeats(probe)) continue;
    Range run{probe, probe + 1};
    while (run.begin > probe - LoadedPiece::kFlank + (2 * period) && repeats(run.begin - 1)) --run.begin;
    while (run.end < probe + LoadedPiece::kFlank - (2 * period) && repeats(run.end)) ++run.end;
    run.end += period;
    if (run.length() < 3 * period || !run.padded(1).overlaps(span)) continue;
    if (period == 1 || letters.substr(run.begin, period).find_first_not_of(letters[run.begin]) != std::string::npos) {
      longest = std::max(longest, run.length());
    }
  }
  return longest;
}

/// Uses the trimmed alleles, since some callers pad theirs with the whole repeat.
void find_repeat_strata(const RefText& ref, const Call& call, std::vector<int>& found) {
  Range span = edit_of(call, 1).range;
  if (call.allele_count() > 2 && call.changes(2)) span = span.hull(edit_of(call, 2).range);
  span = span.shifted(-ref.origin);
  const int homopolymer = longest_run(ref.letters, span, 1);
  int tandem = 0;
  for (int period = 2; period <= kMaxRepeatPeriod; ++period)
    tandem = std::max(tandem, longest_run(ref.letters, span, period));
  const std::size_t before = found.size();
  for (int index = 1; index < kNoRepeatStratum; ++index) {
    const BuiltInStratum& stratum = kBuiltInStrata[index];
    if (stratum.lengths.contains(stratum.homopolymer ? homopolymer : tandem)) found.push_back(index);
  }
  if (found.size() == before) found.push_back(kNoRepeatStratum);
}

bool is_column_title(std::string_view cell) {
  const std::string word = text::upper_case(cell);
  return word == "FILE" || word == "PATH" || word == "BED";
}

}  // namespace

std::vector<StratumFile> read_strata_table(const std::string& path) {
  std::vector<StratumFile> files;
  text::LineReader lines(path);
  for (bool first = true; const auto line = lines.next();) {
    std::vector<std::string> cells = text::split_row(*line);
    if (cells.empty() || cells[0].starts_with('#') || cells[0] == "sep=") continue;
    if (cells.size() < 2 || cells[1].empty())
      throw Error(Fault::kInput, lines.place(), "the line names no file", "Write a name, a tab and a BED file");
    const auto locate = [&](std::string_view file) { return std::filesystem::path(path).parent_path() / file; };
    const auto exists = [&](std::string_view file) {
      std::error_code ignored;
      return std::filesystem::exists(locate(file), ignored);
    };
    // Without tabs, the path may have spaces in it.
    if (const std::string_view rest = text::trimmed(text::trimmed(*line).substr(cells[0].size()));
        cells.size() > 2 && exists(rest))
      cells[1] = rest;
    if (!exists(cells[1])) {
      if (std::exchange(first, false) && is_column_title(cells[1])) continue;
      throw Error(Fault::kInput, lines.place(), "there is no file " + locate(cells[1]).string(),
                  "Give its whole path, or the path from the table's folder");
    }
    first = false;
    add_stratum({cells[0], locate(cells[1])}, Fault::kInput, lines.place(), files);
  }
  return files;
}

std::vector<StratumFile> stratum_files(const CompareRequest& request) {
  std::vector<StratumFile> files;
  if (!request.strata_table.empty()) files = read_strata_table(request.strata_table);
  for (const StratumFile& file : request.strata) {
    if (file.name.empty() || file.path.empty())
      throw Error(Fault::kUsage, "--stratification-region", "a stratum needs a name and a file", "Write NAME:FILE.bed");
    add_stratum(file, Fault::kUsage, "--stratification-region", files);
  }
  return files;
}

Strata::Strata(std::span<const StratumFile> files, std::span<const Contig> contigs, const Scope& scope,
               const CallSets& sets)
    : sets_(&sets), members_(files.size()) {
  const RegionSet targets = scope.regions();
  const RegionSet confident = targets.within(scope.confident);
  for (const BuiltInStratum& stratum : kBuiltInStrata) list_.push_back({std::string(stratum.name), {}, {}});
  list_[0].bases = targets.bases();
  list_[0].confident_bases = list_[kContainedStratum].bases = list_[kContainedStratum].confident_bases =
      confident.bases();
  list_.resize(list_.size() + files.size());

  std::size_t calls = 0;
  for (const Side side : kSides) {
    for (const std::vector<Call>& of_contig : sets[side].by_contig) {
      first_numbers_[side].push_back(calls);
      calls += of_contig.size();
    }
  }
  tbb::parallel_for(0, size_of(files), [&](int file) {
    const RegionSet regions(regions::parse_intervals({&files[file].path, 1}, contigs, {"", "the reference", true}));
    list_[kFirstFileStratum + file] = {files[file].name, regions.within(targets).bases(),
                                       regions.within(confident).bases()};
    members_[file].reserve(calls);
    for (const CallSet& set : sets) {
      for (int contig = 0; contig < size_of(contigs); ++contig) {
        for (const Call& call : set.by_contig[contig]) members_[file].push_back(regions.overlaps(contig, call.span()));
      }
    }
  });
}

std::optional<int> Strata::of(Containment containment) {
  if (containment == Containment::kOutside) return {};
  return containment == Containment::kContained ? kContainedStratum : kBoundaryStratum;
}

void Strata::find(const LoadedPiece& piece, const Item& item, std::vector<int>& found) const {
  found.assign(1, 0);
  find_repeat_strata(piece.ref, *item.call, found);
  const std::vector<Call>& calls = (*sets_)[item.side].by_contig[piece.contig];
  const std::size_t number = first_numbers_[item.side][piece.contig] + (item.call - calls.data());
  for (int file = 0; file < size_of(members_); ++file) {
    if (members_[file][number]) found.push_back(kFirstFileStratum + file);
  }
}

}  // namespace plait::compare
