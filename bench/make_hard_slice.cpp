// Simulates 30x reads of repetitive sequence, with the reads of diverged copies piled on them.
//   piles:     every fourth 25 kb of the sequence, with 1 to 6 copies that differ by 1 to 5%: 60x to 200x
//   collapsed: its last 30 kb, with 667 such copies of 6 kb in the middle: 20,000x

#include <iostream>

#include "plait/detail/base/bases.hpp"
#include "src/io/fasta/reference.hpp"
#include "tests/support/data_set.hpp"

namespace plait::test {
namespace {

constexpr int kStretch = 25'000;

/// Mostly SNPs, and one short indel in ten.
std::vector<PlantedVariant> diverged(Random& random, const std::string& bases, int percent) {
  std::vector<PlantedVariant> variants;
  for (int pos = 20; pos < size_of(bases) - 20; pos += random.between(1, (200 / percent) - 1)) {
    PlantedVariant variant{pos, 1, {random.other_base(bases[pos])}};
    if (random.chance(0.1))
      variant = random.chance(0.5) ? PlantedVariant{pos, random.between(1, 6), ""}
                                   : PlantedVariant{pos, 0, random.bases(random.between(1, 6))};
    variants.push_back(variant);
    if (variant.removed != size_of(variant.added)) pos += variant.removed + 1;
  }
  return variants;
}

void pile_copies(Random& random, Range range, int copies, double depth, DataSet& data) {
  const SimulatedContig& contig = data.contigs[0];
  Library library;
  library.ploidy = 1;
  library.depth = depth;
  for (int copy = 0; copy < copies; ++copy) {
    SimulatedContig own{contig.name, contig.bases.substr(range.begin, range.length()), {}};
    own.variants = diverged(random, own.bases, random.between(1, 5));
    const std::string name = std::to_string(data.reads.size());
    const int mapq = random.between(20, 60);
    for (SimulatedRead& read : simulate_reads(random, own, library)) {
      read.name += ":" + name;
      read.pos += range.begin;
      read.mate_pos += range.begin;
      read.mapq = mapq;
      data.reads.push_back(std::move(read));
    }
  }
}

void run(const std::string& fasta, const std::string& kind, const std::string& folder) {
  if (kind != "piles" && kind != "collapsed") throw std::runtime_error("the kind is piles or collapsed");
  fasta::Reference reference(fasta);
  const Contig whole = reference.contigs().at(0);
  std::string known = reference.letters(whole, {0, whole.length});
  std::erase_if(known, [](char letter) { return encode_base(letter) == kN; });
  SimulatedContig contig{"hard", kind == "piles" ? "" : known.substr(known.size() - 30'000), {}};
  for (int at = 0; kind == "piles" && at + kStretch <= size_of(known); at += 4 * kStretch)
    contig.bases += known.substr(at, kStretch);
  Random random(21);
  contig.variants = random_variants(random, contig.bases, 1000);
  DataSet data;
  data.add(random, contig);
  for (int at = 0; kind == "piles" && at < size_of(contig.bases); at += kStretch) {
    const int copies = random.between(1, 6);
    pile_copies(random, {at, at + kStretch}, copies, std::min(30.0, 170.0 / copies), data);
  }
  if (kind == "collapsed") pile_copies(random, {12'000, 18'000}, 667, 30, data);
  data.write(folder);
  std::cout << data.reads.size() << " reads over " << contig.bases.size() << " bases\n";
}

}  // namespace
}  // namespace plait::test

int main(int argc, char** argv) try {
  if (argc != 4) throw std::runtime_error("usage: plait-make-hard-slice FASTA piles|collapsed FOLDER");
  plait::test::run(argv[1], argv[2], argv[3]);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
