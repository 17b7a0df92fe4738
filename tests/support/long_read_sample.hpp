#pragma once

#include <map>

#include "tests/support/in_sample.hpp"

namespace plait::test {

/// A contig with random variants, about `spacing` apart.
inline SimulatedContig contig_with_variants(Random& random, int length, int spacing = 700) {
  SimulatedContig contig{"chr1", random_reference(random, length), {}};
  contig.variants = random_variants(random, contig.bases, spacing);
  return contig;
}

/// Random bases without a long repeat.
inline SimulatedContig plain_contig(Random& random, int length) { return {"chr1", random.bases(length), {}}; }

inline PlantedVariant snp_at(Random& random, const SimulatedContig& contig, int pos, unsigned copies) {
  return {pos, 1, std::string(1, random.other_base(contig.bases[pos])), copies};
}

/// What the calls say of the phase of the planted heterozygous SNPs.
struct PhaseCheck {
  int phased = 0;
  int switches = 0;
  std::map<std::string, int> first_copies;  ///< by PS, the chromosome that its first haplotype is

  PhaseCheck(const SimulatedContig& contig, const Lines& records, int sample = 0) {
    for (const std::string& line : records) {
      const Record record(line);
      const auto own = std::ranges::find(contig.variants, record.pos() - 1, &PlantedVariant::pos);
      const std::string genotype = record.format("GT", sample);
      if (own == contig.variants.end() || own->removed != 1 || own->added.size() != 1 || own->copies == 3 ||
          (genotype != "0|1" && genotype != "1|0"))
        continue;
      const int copy = (own->copies == 1) == (genotype == "1|0") ? 0 : 1;
      ++phased;
      switches += first_copies.try_emplace(record.format("PS", sample), copy).first->second == copy ? 0 : 1;
    }
  }
};

/// Runs commands on long reads that a test simulates.
class InLongReads : public InSample {
 protected:
  /// It replaces the bundled sample.
  void use(const DataSet& data) const { data.write(folder.path()); }

  /// Simulates and uses one library over a contig with variants.
  SimulatedContig use_simulated(int length, const LongLibrary& library = {}) {
    const SimulatedContig contig = contig_with_variants(random, length);
    DataSet data;
    data.add_long(random, contig, library);
    use(data);
    return contig;
  }

  [[nodiscard]] Lines called(const std::string& options = "") const {
    ok("call --device cpu -O calls.vcf " + options);
    return records("calls.vcf");
  }

  Random random{19};
};

inline LongLibrary library_of(double depth, double length_scale, LongReadProfile profile = hifi_profile()) {
  LongLibrary library;
  library.depth = depth;
  library.length_scale = length_scale;
  library.profile = std::move(profile);
  return library;
}

}  // namespace plait::test
