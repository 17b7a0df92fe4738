// Measures the errors of real long reads, and writes reads with the same errors from another genome as FASTQ.

#include <CLI/CLI.hpp>
#include <algorithm>
#include <fstream>
#include <iostream>

#include "bench/long_reads/measure.hpp"
#include "plait/detail/base/bases.hpp"
#include "tests/support/long_reads.hpp"

namespace plait::test {
namespace {

void write_fastq(SimulatedRead read) {
  if (read.flags != 0) {
    std::ranges::reverse(read.bases);
    std::ranges::reverse(read.quals);
    for (char& base : read.bases) base = "TGCAN"[encode_base(base)];
  }
  std::cout << '@' << read.name << '\n' << read.bases << "\n+\n" << read.quals << '\n';
}

}  // namespace
}  // namespace plait::test

int main(int argc, char** argv) try {
  using namespace plait::test;
  std::string real;
  std::string genome;
  std::string truth;
  plait::u64 seed = 1;
  LongLibrary library;
  CLI::App app("Prints the error rates of real long reads. With a genome, writes reads like them to standard output.");
  app.add_option("real", real, "Folder of reads.bam, ref.fa.gz, truth.vcf.gz and confident.bed")->required();
  auto* from = app.add_option("genome", genome, "Folder of ref.fa.gz and truth.vcf.gz");
  from->needs(app.add_option("--truth", truth, "Where to write the genome's phased VCF")->needs(from));
  app.add_option("--depth", library.depth, "Mean depth")->check(CLI::PositiveNumber)->capture_default_str();
  app.add_option("--seed", seed, "Seed of the phases and the reads")->capture_default_str();
  CLI11_PARSE(app, argc, argv);

  library.profile = measure_profile(read_real_set(real), std::cerr);
  if (genome.empty()) return 0;
  Random random(seed);
  std::ofstream phased(truth);
  const SimulatedContig contig = read_genome(random, genome, phased);
  if (!phased.flush()) throw std::runtime_error("cannot write " + truth);
  each_long_read(random, contig, library, write_fastq);
  if (!std::cout.flush()) throw std::runtime_error("cannot write the reads");
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
