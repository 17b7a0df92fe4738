#include "bench/long_reads/read_errors.hpp"

#include <algorithm>
#include <map>

namespace plait::test {
namespace {

/// Differences with at most this many bases between them are one burst.
constexpr int kBurstGap = 5;

struct Difference {
  Range in_reference;
  Range in_read;
  std::string edits;  ///< as in Burst
};

bool is_purine(char base) { return base == 'A' || base == 'G'; }

/// `offsets` gets, for each reference base and for the end, the offset in the read after the previous reference base.
std::vector<Difference> differences_of(const RealRead& read, const std::string& reference, std::vector<int>& offsets) {
  std::vector<Difference> differences;
  int pos = read.range.begin;
  int offset = 0;
  offsets = {0};
  for (const auto& [op, length] : read.cigar) {
    if (op == 'I') {
      differences.push_back({{pos, pos}, {offset, offset + length}, std::string(length, 'I')});
      offset += length;
    } else if (op == 'D') {
      differences.push_back({{pos, pos + length}, {offset, offset}, std::string(length, 'D')});
      offsets.insert(offsets.end(), length, offset);
      pos += length;
    }
    for (int i = 0; op == 'M' && i < length; ++i, ++pos) {
      const char* edit = is_purine(read.bases[offset]) == is_purine(reference[pos]) ? "T" : "V";
      if (read.bases[offset] != reference[pos]) differences.push_back({{pos, pos + 1}, {offset, offset + 1}, edit});
      offsets.push_back(++offset);
    }
  }
  return differences;
}

/// The units that the difference adds to the repeat, or 0 if it is no slip of that repeat.
int slipped_units(const Difference& difference, const RepeatSite& site, const RealRead& read,
                  const std::string& reference) {
  const int change = difference.in_read.length() - difference.in_reference.length();
  if (difference.in_reference.hull(site.range) != site.range || change % site.period != 0) return 0;
  const int phase = difference.in_reference.begin - site.range.begin;
  for (int i = 0; i < change; ++i) {
    if (read.bases[difference.in_read.begin + i] != reference[site.range.begin + ((phase + i) % site.period)]) return 0;
  }
  return change / site.period;
}

/// The index of the first site that ends at `pos` or later.
int site_near(std::span<const RepeatSite> sites, int pos) {
  const auto site = std::ranges::lower_bound(sites, pos, {}, [](const RepeatSite& each) { return each.range.end; });
  return static_cast<int>(site - sites.begin());
}

/// If the difference is a slip, adds its units to those of its site and returns true.
bool add_slip(const Difference& difference, const RealRead& read, const std::string& reference,
              std::span<const RepeatSite> sites, std::map<int, int>& units_at) {
  // A difference on the border of two repeats may belong to either.
  const int first = site_near(sites, difference.in_reference.begin);
  for (int site = first; site < std::min(first + 2, size_of(sites)); ++site) {
    const int units = slipped_units(difference, sites[site], read, reference);
    if (units == 0) continue;
    units_at[site] += units;
    return true;
  }
  return false;
}

void extend_bursts(const Difference& difference, std::vector<Difference>& bursts) {
  if (bursts.empty() || difference.in_reference.begin - bursts.back().in_reference.end > kBurstGap) {
    bursts.push_back(difference);
    return;
  }
  Difference& burst = bursts.back();
  burst.edits.append(difference.in_reference.begin - burst.in_reference.end, '=').append(difference.edits);
  burst.in_reference.end = difference.in_reference.end;
  burst.in_read.end = difference.in_read.end;
}

void count_difference(const Difference& difference, ReadErrors& errors) {
  if (difference.in_reference.empty()) {
    ++errors.insertions;
  } else if (difference.in_read.empty()) {
    ++errors.deletions;
  } else {
    ++errors.mismatches;
  }
}

}  // namespace

ReadErrors errors_of(const RealRead& read, const RealSet& set, std::span<const RepeatSite> sites) {
  ReadErrors errors;
  std::vector<int> offsets;
  std::map<int, int> units_at;
  std::vector<Difference> bursts;
  for (const Difference& difference : differences_of(read, set.reference, offsets)) {
    if (!set.knows(difference.in_reference.padded(1))) continue;
    count_difference(difference, errors);
    if (!add_slip(difference, read, set.reference, sites, units_at)) extend_bursts(difference, bursts);
  }

  const auto as_sequenced = [&](std::string text) {
    if (read.reverse) std::ranges::reverse(text);
    return text;
  };
  std::vector<bool> taken(read.bases.size());
  const auto take_qualities = [&](Range part) {
    part = part.padded(kQualityFlank).within({0, size_of(taken)});
    std::fill(taken.begin() + part.begin, taken.begin() + part.end, true);
    return as_sequenced(read.qualities.substr(part.begin, part.length()));
  };
  const auto offset_of = [&](int pos) { return offsets[pos - read.range.begin]; };
  for (const Difference& burst : bursts) {
    errors.bursts.push_back(
        {burst.in_reference.begin, burst.edits[0], {as_sequenced(burst.edits), take_qualities(burst.in_read)}});
  }
  for (int index = site_near(sites, read.range.begin);
       index < size_of(sites) && sites[index].range.end < read.range.end; ++index) {
    const RepeatSite& site = sites[index];
    if (site.range.begin <= read.range.begin || !set.knows(site.range.padded(1))) continue;
    const int units = units_at.contains(index) ? units_at[index] : 0;
    // The shortest homopolymers are so common that, when they are right, their qualities count as plain.
    const bool plain = units == 0 && site.kind() == 0;
    errors.repeats.push_back(
        {index, units, plain ? "" : take_qualities({offset_of(site.range.begin), offset_of(site.range.end)})});
  }
  for (int pos = read.range.begin; pos < read.range.end; ++pos) {
    if (!set.known[pos]) continue;
    ++errors.bases;
    const int offset = offset_of(pos);
    if (offset < offset_of(pos + 1) && !taken[offset]) errors.plain_qualities += read.qualities[offset];
  }
  return errors;
}

}  // namespace plait::test
