#include "tests/support/data_set.hpp"

#include <algorithm>
#include <fstream>
#include <map>
#include <set>
#include <sstream>
#include <stdexcept>

#include "src/io/hts/handles.hpp"

namespace plait::test {
namespace {

void require(bool done, const std::string& what) {
  if (!done) throw std::runtime_error("cannot write " + what);
}

void write_reference(const DataSet& data, const std::string& path) {
  std::ofstream fasta(path);
  for (const SimulatedContig& contig : data.contigs) {
    fasta << '>' << contig.name << '\n';
    for (std::size_t pos = 0; pos < contig.bases.size(); pos += 60) fasta << contig.bases.substr(pos, 60) << '\n';
  }
  fasta.close();
  require(fasta.good() && fai_build(path.c_str()) == 0, path);
}

void write_truth(const DataSet& data, const std::filesystem::path& folder) {
  std::ofstream vcf(folder / "truth.vcf");
  std::ofstream bed(folder / "confident.bed");
  vcf << "##fileformat=VCFv4.2\n##FORMAT=<ID=GT,Number=1,Type=String,Description=\"Genotype\">\n";
  for (const SimulatedContig& contig : data.contigs) {
    vcf << "##contig=<ID=" << contig.name << ",length=" << contig.bases.size() << ">\n";
    bed << contig.name << "\t0\t" << contig.bases.size() << '\n';
  }
  vcf << "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tSAMPLE\n";
  for (const SimulatedContig& contig : data.contigs) {
    for (const PlantedVariant& variant : contig.variants) {
      std::string pos;
      std::string ref;
      std::string alt;
      std::istringstream(describe(variant, contig.bases)) >> pos >> ref >> alt;
      vcf << contig.name << '\t' << pos << "\t.\t" << ref << '\t' << alt << "\t.\tPASS\t.\tGT\t" << (variant.copies & 1)
          << '|' << (variant.copies >> 1) << '\n';
    }
  }
  require(vcf.flush().good() && bed.flush().good(), "the truth in " + folder.string());
}

std::string sam_line(const SimulatedRead& read) {
  std::ostringstream line;
  line << read.name << '\t' << read.flags << '\t' << read.contig << '\t' << read.pos + 1 << '\t' << read.mapq << '\t'
       << read.cigar << '\t' << (read.mate_pos < 0 ? '*' : '=') << '\t' << read.mate_pos + 1 << '\t'
       << read.template_length << '\t' << read.bases << '\t' << read.quals;
  if (!read.sample.empty()) line << "\tRG:Z:" << read.sample << read.library;
  return line.str();
}

void write_reads(const DataSet& data, const std::string& path, const std::string& reference) {
  std::string text = "@HD\tVN:1.6\tSO:coordinate\n";
  std::map<std::string, std::size_t> order;
  for (const SimulatedContig& contig : data.contigs) {
    text += "@SQ\tSN:" + contig.name + "\tLN:" + std::to_string(contig.bases.size()) + "\n";
    order.emplace(contig.name, order.size());
  }
  std::set<std::string> groups;
  for (const SimulatedRead& read : data.reads) {
    if (!read.sample.empty() && groups.insert(read.sample + read.library).second) {
      text += "@RG\tID:" + read.sample + read.library + "\tSM:" + read.sample + (read.library.empty() ? "" : "\tLB:") +
              read.library + (read.platform ? "\tPL:" + *read.platform : "") + "\n";
    }
  }
  std::vector<SimulatedRead> reads = data.reads;
  std::ranges::stable_sort(reads, {},
                           [&](const SimulatedRead& read) { return std::pair(order[read.contig], read.pos); });

  const hts::SamHeader header(sam_hdr_parse(text.size(), text.c_str()));
  hts::File file(hts_open(path.c_str(), path.ends_with(".cram") ? "wc" : "wb"));
  require(header && file && hts_set_fai_filename(file.get(), reference.c_str()) == 0, path);
  require(sam_hdr_write(file.get(), header.get()) == 0, path);
  const hts::SamRecord record(bam_init1());
  hts::Text line;
  for (const SimulatedRead& read : reads) {
    require(sam_parse1(line.assign(sam_line(read)), header.get(), record.get()) >= 0, sam_line(read));
    require(sam_write1(file.get(), header.get(), record.get()) >= 0, path);
  }
  require(hts_close(file.release()) == 0 && sam_index_build(path.c_str(), 0) == 0, path);
}

}  // namespace

void DataSet::add(Random& random, const SimulatedContig& contig, const Library& library) {
  contigs.push_back(contig);
  const std::vector<SimulatedRead> more = simulate_reads(random, contig, library);
  reads.insert(reads.end(), more.begin(), more.end());
}

void DataSet::add_long(Random& random, const SimulatedContig& contig, const LongLibrary& library) {
  contigs.push_back(contig);
  each_long_read(random, contig, library, [&](SimulatedRead read) { reads.push_back(std::move(read)); });
}

void DataSet::write(const std::filesystem::path& folder, const std::string& reads_name) const {
  std::filesystem::create_directories(folder);
  write_reference(*this, folder / "ref.fa");
  write_truth(*this, folder);
  write_reads(*this, folder / reads_name, folder / "ref.fa");
}

DataSet bundled_sample() {
  Random random(2026);
  DataSet data;
  for (const auto& [name, length] : {std::pair("chr1", 32'000), std::pair("chr2", 8'000)}) {
    SimulatedContig contig{name, random_reference(random, length), {}};
    contig.variants = random_variants(random, contig.bases, 300);
    data.add(random, contig);
  }
  return data;
}

}  // namespace plait::test
