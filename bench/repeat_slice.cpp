// Makes a large BAM file and its reference by laying copies of one real slice end to end.

#include <CLI/CLI.hpp>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <stdexcept>

#include "plait/detail/bases.hpp"
#include "src/io/alignment_file.hpp"
#include "src/io/hts_handles.hpp"
#include "src/io/reference.hpp"
#include "src/regions/intervals.hpp"
#include "src/schedule/resources.hpp"

namespace plait {
namespace {

struct Options {
  std::string reads;
  std::string reference;
  std::string region;
  std::filesystem::path folder;
  int contigs = 64;
  int copies = 19;
};

void require(bool done, const std::string& what) {
  if (!done) throw std::runtime_error("cannot " + what);
}

std::string contig_name(int index) { return "copy" + std::to_string(index + 1); }

void write_reference(const Options& options, const Contig& contig, Range slice) {
  std::vector<u8> codes(slice.length());
  Reference(options.reference).fetch(contig, slice, codes);
  std::string bases;
  for (int copy = 0; copy < options.copies; ++copy) bases += decode_bases(codes);
  const std::string path = options.folder / "ref.fa";
  std::ofstream fasta(path);
  for (int index = 0; index < options.contigs; ++index) {
    fasta << '>' << contig_name(index) << '\n';
    for (std::size_t pos = 0; pos < bases.size(); pos += 60) fasta << std::string_view(bases).substr(pos, 60) << '\n';
  }
  fasta.close();
  require(fasta.good() && fai_build(path.c_str()) == 0, "write " + path);
}

/// The records that lie wholly in the slice, with positions counted from its start.
std::vector<hts::SamRecord> read_slice(htsFile* file, sam_hdr_t* header, Interval slice) {
  std::vector<hts::SamRecord> records;
  hts::SamRecord record(bam_init1());
  int status = 0;
  while ((status = sam_read1(file, header, record.get())) >= 0) {
    bam1_core_t& core = record->core;
    if (core.tid != slice.contig || core.pos < slice.range.begin || bam_endpos(record.get()) > slice.range.end)
      continue;
    const bool mate_inside = core.mtid == core.tid && slice.range.contains(static_cast<int>(core.mpos));
    core.pos -= slice.range.begin;
    core.mpos = mate_inside ? core.mpos - slice.range.begin : -1;
    records.push_back(std::exchange(record, hts::SamRecord(bam_init1())));
  }
  require(status == -1, "read the slice");
  return records;
}

u64 write_reads(const Options& options, Interval slice) {
  const hts::File input(hts_open(options.reads.c_str(), "r"));
  const hts::SamHeader header(input ? sam_hdr_read(input.get()) : nullptr);
  require(header != nullptr, "read " + options.reads);
  const std::vector<hts::SamRecord> records = read_slice(input.get(), header.get(), slice);

  require(sam_hdr_remove_lines(header.get(), "SQ", nullptr, nullptr) == 0, "edit the header");
  const std::string length = std::to_string(i64{slice.range.length()} * options.copies);
  for (int index = 0; index < options.contigs; ++index) {
    const std::string line = "@SQ\tSN:" + contig_name(index) + "\tLN:" + length;
    require(sam_hdr_add_lines(header.get(), line.c_str(), 0) == 0, "edit the header");
  }
  const std::string path = options.folder / "reads.bam";
  const std::string index_path = path + ".bai";
  hts::File output(hts_open(path.c_str(), "wb"));
  require(output && hts_set_threads(output.get(), allowed_cpus()) == 0 &&
              sam_hdr_write(output.get(), header.get()) == 0 &&
              sam_idx_init(output.get(), header.get(), 0, index_path.c_str()) == 0,
          "write " + path);
  bool written = true;
  for (int copy = 0; copy < options.contigs * options.copies && written; ++copy) {
    const i64 shift = i64{slice.range.length()} * (copy % options.copies);
    for (const hts::SamRecord& record : records) {
      bam1_t moved = *record;
      moved.core.tid = copy / options.copies;
      moved.core.pos += shift;
      moved.core.mtid = moved.core.mpos < 0 ? -1 : moved.core.tid;
      moved.core.mpos += moved.core.mpos < 0 ? 0 : shift;
      moved.core.bin = hts_reg2bin(moved.core.pos, bam_endpos(&moved), 14, 5);
      written = written && sam_write1(output.get(), header.get(), &moved) >= 0;
    }
  }
  require(written && sam_idx_save(output.get()) == 0 && hts_close(output.release()) == 0, "write " + path);
  return records.size() * options.contigs * options.copies;
}

int run(int argc, char** argv) {
  Options options;
  CLI::App app("Repeats a slice of a BAM file into FOLDER/reads.bam and FOLDER/ref.fa");
  app.add_option("reads", options.reads)->required();
  app.add_option("reference", options.reference)->required();
  app.add_option("region", options.region)->required();
  app.add_option("folder", options.folder)->required();
  app.add_option("--contigs", options.contigs)->check(CLI::PositiveNumber)->capture_default_str();
  app.add_option("--copies", options.copies, "On each contig")->check(CLI::PositiveNumber)->capture_default_str();
  CLI11_PARSE(app, argc, argv);

  const AlignmentFile file(options.reads);
  const Interval slice = parse_intervals(std::span(&options.region, 1), file.contigs()).at(0);
  std::filesystem::create_directories(options.folder);
  write_reference(options, file.contigs()[slice.contig], slice.range);
  std::cout << write_reads(options, slice) << " reads\n";
  return 0;
}

}  // namespace
}  // namespace plait

int main(int argc, char** argv) {
  try {
    return plait::run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
