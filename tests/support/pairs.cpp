#include "tests/support/pairs.hpp"

#include <cmath>
#include <sstream>

#include "callers/pairhmm/likelihoods.hpp"
#include "plait/detail/exec/host_memory.hpp"
#include "src/io/text/line_reader.hpp"

namespace plait::test {
namespace {

template <class Values>
Extent append(const Values& values, int offset, Buffer<u8>& column) {
  for (const auto value : values) column.push_back(value - offset);
  return extent_since(column, column.size() - values.size());
}

void add(const HmmRead& read, u32 group, WindowBatch& batch) {
  BaseColumns& columns = batch.columns;
  batch.slices.push_back({append(encode_bases(read.bases), 0, columns.bases), {}, group});
  append(read.quals, '!', columns.quals);
  append(read.insertion_quals, '!', columns.insertion_quals);
  append(read.deletion_quals, '!', columns.deletion_quals);
  append(read.extension_quals, '!', columns.extension_quals);
}

std::string mutated(Random& random, const std::string& text, double rate) {
  std::string copy;
  for (std::size_t pos = 0; pos < text.size(); ++pos) {
    if (random.chance(rate / 4)) copy += random.bases(random.between(1, 8));
    copy += random.chance(rate) ? "ACGTN"[random.between(0, 4)] : text[pos];
    if (random.chance(rate / 4)) pos += random.between(1, 8);
  }
  return copy;
}

std::string random_quals(Random& random, std::size_t length, int low, int high) {
  std::string quals;
  while (quals.size() < length) quals += static_cast<char>('!' + random.between(low, high));
  return quals;
}

}  // namespace

PackedPairs::PackedPairs(const std::vector<HmmGroup>& groups) {
  u32 count = 0;
  for (const HmmGroup& group : groups) {
    const std::size_t first_read = batch.slices.size();
    const std::size_t first_haplotype = result.haplotypes.size();
    for (const HmmRead& read : group.reads) add(read, result.groups.size(), batch);
    for (const std::string& haplotype : group.haplotypes)
      result.haplotypes.push_back(append(encode_bases(haplotype), 0, result.haplotype_bases));
    result.groups.push_back(
        {extent_since(batch.slices, first_read), extent_since(result.haplotypes, first_haplotype), count});
    count += group.reads.size() * group.haplotypes.size();
  }
  result.sums.assign(count, NAN);
}

std::vector<HmmGroup> read_workload(const std::filesystem::path& path) {
  std::stringstream text;
  text::LineReader lines(path);
  while (const auto line = lines.next()) text << *line << '\n';
  std::vector<HmmGroup> groups;
  for (std::size_t reads = 0, haplotypes = 0; text >> reads >> haplotypes;) {
    HmmGroup& group = groups.emplace_back(HmmGroup{std::vector<HmmRead>(reads), std::vector<std::string>(haplotypes)});
    for (HmmRead& read : group.reads) {
      text >> read.bases >> read.quals >> read.insertion_quals >> read.deletion_quals >> read.extension_quals;
    }
    for (std::string& haplotype : group.haplotypes) text >> haplotype;
  }
  return groups;
}

std::vector<HmmGroup> random_groups(Random& random, int count) {
  std::vector<HmmGroup> groups(count);
  for (HmmGroup& group : groups) {
    const std::string ref = random.bases(random.between(1, random.chance(0.2) ? 700 : 200));
    for (int h = random.between(0, 4); h > 0; --h) group.haplotypes.push_back(mutated(random, ref, 0.02));
    for (int r = random.between(0, 20); r > 0; --r) {
      const int start = random.between(0, size_of(ref) - 1) / 4;
      HmmRead read;
      read.bases = random.chance(0.1) ? random.bases(120) : mutated(random, ref.substr(start), 0.02);
      read.bases = read.bases.substr(0, random.between(1, kMaxReadLength));
      const int highest_open = random.chance(0.1) ? 93 : 50;
      read.quals = random_quals(random, read.bases.size(), 2, 45);
      read.insertion_quals = random_quals(random, read.bases.size(), 4, highest_open);
      read.deletion_quals = random_quals(random, read.bases.size(), 4, highest_open);
      read.extension_quals = random_quals(random, read.bases.size(), 1, 15);
      group.reads.push_back(read);
    }
  }
  return groups;
}

std::vector<float> sums_on(device::Device& device, const std::vector<HmmGroup>& groups) {
  PackedPairs packed(groups);
  Arena memory = host_arena();
  device.start_tile(memory)->time_pair_hmm(packed.pairs(), packed.result.sums);
  return {packed.result.sums.begin(), packed.result.sums.end()};
}

std::vector<double> log10_likelihoods_on(device::Device& device, const std::vector<HmmGroup>& groups) {
  PackedPairs packed(groups);
  Arena memory = host_arena();
  device.start_tile(memory)->time_pair_hmm(packed.pairs(), packed.result.sums);
  std::vector<double> values(packed.result.sums.size());
  std::ranges::transform(packed.result.sums, values.begin(), [](float sum) { return pairhmm::likelihood_of(sum, 0); });
  const std::vector<double> no_floors(packed.batch.slices.size());
  for (const PairGroup& group : packed.result.groups) {
    pairhmm::redo_in_fp64(packed.pairs(), group, packed.result.sums, no_floors,
                          std::span(values).subspan(group.first_pair));
  }
  auto value = values.begin();
  for (const HmmGroup& group : groups) {
    for (std::size_t read = 0; read < group.reads.size(); ++read) {
      for (const std::string& haplotype : group.haplotypes) {
        *value = std::log10(*value / size_of(haplotype));
        ++value;
      }
    }
  }
  return values;
}

double textbook_log10_likelihood(const HmmRead& read, const std::string& haplotype) {
  const auto error = [](char quality) { return std::pow(10.0, -(quality - '!') / 10.0); };
  const std::size_t columns = haplotype.size() + 1;
  std::vector<double> match(columns);
  std::vector<double> insert(columns);
  std::vector<double> skip(columns, 1.0 / size_of(haplotype));
  for (std::size_t i = 0; i < read.bases.size(); ++i) {
    const double wrong = error(read.quals[i]);
    const double open_insert = error(read.insertion_quals[i]);
    const double open_skip = error(read.deletion_quals[i]);
    const double extend = error(read.extension_quals[i]);
    std::vector<double> next_match(columns);
    std::vector<double> next_insert(columns);
    std::vector<double> next_skip(columns);
    for (std::size_t j = 1; j < columns; ++j) {
      const bool same = read.bases[i] == haplotype[j - 1] || read.bases[i] == 'N' || haplotype[j - 1] == 'N';
      next_match[j] = (same ? 1 - wrong : wrong / 3) *
                      ((match[j - 1] * (1 - open_insert - open_skip)) + ((insert[j - 1] + skip[j - 1]) * (1 - extend)));
      next_insert[j] = (match[j] * open_insert) + (insert[j] * extend);
      next_skip[j] = (next_match[j - 1] * open_skip) + (next_skip[j - 1] * extend);
    }
    match = next_match;
    insert = next_insert;
    skip = next_skip;
  }
  double sum = 0;
  for (std::size_t j = 1; j < columns; ++j) sum += match[j] + insert[j];
  return std::log10(sum);
}

}  // namespace plait::test
