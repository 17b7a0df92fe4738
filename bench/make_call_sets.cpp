// Writes a reference of a human genome's size, with a truth and a query on it, for timing `plait eval`.
// Of the variants 15% are indels, two thirds of them in repeats. The query spells those at the repeat's other end, and
// misses, adds, filters or mistypes about one call in a hundred each.

#include <spdlog/fmt/fmt.h>

#include <fstream>
#include <iostream>

#include "tests/support/random.hpp"

namespace {

using plait::test::Random;

constexpr int kContigs = 24;
constexpr int kSpacing = 600;

struct Files {
  std::ofstream reference;
  std::ofstream truth;
  std::ofstream query;
  std::ofstream confident;
};

struct Allele {
  int pos;  ///< from 0
  std::string ref;
  std::string alt;
};

void write_call(Random& random, const std::string& contig, const Allele& allele, bool hom, std::ofstream& file) {
  const int depth = random.between(15, 45);
  file << fmt::format(
      "{}\t{}\t.\t{}\t{}\t{}.{}\t{}\tAC=1;AF=0.5;AN=2;DP={};FS=0.000;MQ=60.00;QD=14.20;SOR=0.693\tGT:AD:DP:GQ:PL\t{}:{}"
      ",{}:{}:{}:400,0,450\n",
      contig, allele.pos + 1, allele.ref, allele.alt, random.between(10, 1200), random.between(10, 99),
      random.chance(0.01) ? "LowQual" : "PASS", depth, hom ? "1/1" : "0/1", depth / 2, depth / 2, depth,
      random.between(5, 99));
}

/// Puts one variant somewhere in the kSpacing bases from `start`.
void plant(Random& random, const std::string& contig, int start, std::string& bases, Files& files) {
  const int pos = start + random.between(0, kSpacing - 60);
  Allele allele{pos, {bases[pos]}, {random.other_base(bases[pos])}};
  Allele called = allele;
  if (random.chance(0.05)) {
    called = allele = {pos, bases.substr(pos, random.between(2, 12)), {bases[pos]}};
  } else if (random.chance(0.105)) {
    const std::string unit = random.bases(random.between(1, 3));
    const int length = plait::size_of(unit) * random.between(5, 15);
    bases.replace(pos + 1, length, plait::test::tandem(unit, length));
    allele.alt = allele.ref + unit;
    called = {pos + length, {bases[pos + length]}, bases[pos + length] + unit};
  }
  const bool hom = random.chance(0.4);
  if (!random.chance(0.01)) {
    files.truth << fmt::format("{}\t{}\t.\t{}\t{}\t50\tPASS\tplatforms=3;datasets=4\tGT:DP\t{}:600\n", contig, pos + 1,
                               allele.ref, allele.alt, hom ? "1|1" : "0|1");
  }
  if (!random.chance(0.01)) write_call(random, contig, called, hom != random.chance(0.01), files.query);
}

void write_contig(Random& random, const std::string& contig, int variants, Files& files) {
  std::string bases(static_cast<std::size_t>(variants) * kSpacing, 'A');
  for (char& base : bases) base = random.base();
  for (int start = 0; start < plait::size_of(bases); start += kSpacing) {
    // Genomes have gaps without variants.
    if (start % (100 * kSpacing) < 96 * kSpacing) plant(random, contig, start, bases, files);
    if (start % (10 * kSpacing) == 0)
      files.confident << fmt::format("{}\t{}\t{}\n", contig, start, start + (9 * kSpacing));
  }
  files.reference << '>' << contig << '\n';
  for (std::size_t pos = 0; pos < bases.size(); pos += 60)
    files.reference << std::string_view(bases).substr(pos, 60) << '\n';
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) throw std::runtime_error("usage: plait-make-call-sets FOLDER VARIANTS");
  const std::string folder = argv[1];
  Files files{std::ofstream(folder + "/ref.fa"), std::ofstream(folder + "/truth.vcf"),
              std::ofstream(folder + "/query.vcf"), std::ofstream(folder + "/confident.bed")};
  for (std::ofstream* vcf : {&files.truth, &files.query}) {
    *vcf << "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tSAMPLE\n";
  }
  Random random(1);
  const auto places = static_cast<int>(std::stod(argv[2]) / kContigs / 0.95);
  for (int contig = 1; contig <= kContigs; ++contig)
    write_contig(random, "chr" + std::to_string(contig), places, files);
  for (std::ofstream* file : {&files.reference, &files.truth, &files.query, &files.confident}) {
    if (!file->flush()) throw std::runtime_error("cannot write in " + folder);
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
