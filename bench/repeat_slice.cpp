// Makes a large BAM file and its reference by laying copies of one real slice end to end.
// Copies of a second, hard slice can be spread among them.

#include <htslib/hts_endian.h>
#include <libdeflate.h>

#include <CLI/CLI.hpp>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <stdexcept>

#include "plait/detail/base/bases.hpp"
#include "src/io/alignments/alignment_file.hpp"
#include "src/io/fasta/reference.hpp"
#include "src/io/files/bgzf.hpp"
#include "src/io/hts/handles.hpp"
#include "src/io/regions/intervals.hpp"
#include "src/threads/ordered.hpp"
#include "src/threads/resources.hpp"

namespace plait {
namespace {

struct SliceSource {
  std::string reads;
  std::string reference;
  std::string region;
};

struct Options {
  SliceSource plain;
  SliceSource hard;  ///< its paths are empty if there is none
  double hard_share = 0.03;
  std::filesystem::path folder;
  int contigs = 64;
  int copies = 19;
  int level = 7;  ///< what htslib asks of libdeflate by default
  bool straddle = false;
};

void require(bool done, const std::string& what) {
  if (!done) throw std::runtime_error("cannot " + what);
}

std::string contig_name(int index) { return "copy" + std::to_string(index + 1); }

/// One copy of a slice in the genome.
struct Place {
  int slice = 0;
  int contig = 0;
  int shift = 0;
};

struct Layout {
  std::vector<Place> places;  ///< in order
  std::vector<int> contig_lengths;
};

/// A copy of the hard slice comes whenever that keeps its share of the bases within `hard_share`.
Layout lay_out(const Options& options, std::span<const std::string> bases) {
  Layout layout{{}, std::vector<int>(options.contigs)};
  std::array<double, 2> laid{};
  const auto lay = [&](int slice, int contig) {
    layout.places.push_back({slice, contig, layout.contig_lengths[contig]});
    layout.contig_lengths[contig] += size_of(bases[slice]);
    laid[slice] += size_of(bases[slice]);
  };
  for (int copy = 0; copy < options.contigs * options.copies; ++copy) {
    lay(0, copy / options.copies);
    if (bases.size() == 1) continue;
    const double hard = laid[1] + size_of(bases[1]);
    if (hard <= options.hard_share * (laid[0] + hard)) lay(1, copy / options.copies);
  }
  return layout;
}

void write_reference(const Options& options, const Layout& layout, std::span<const std::string> slices) {
  const std::string path = options.folder / "ref.fa";
  std::ofstream fasta(path);
  for (int index = 0; index < options.contigs; ++index) {
    std::string bases;
    for (const Place& place : std::ranges::equal_range(layout.places, index, {}, &Place::contig))
      bases += slices[place.slice];
    fasta << '>' << contig_name(index) << '\n';
    for (std::size_t pos = 0; pos < bases.size(); pos += 60) fasta << std::string_view(bases).substr(pos, 60) << '\n';
  }
  fasta.close();
  require(fasta.good() && fai_build(path.c_str()) == 0, "write " + path);
}

/// The records that lie wholly in a slice, as BAM has them, with positions counted from its start.
struct SliceRecords {
  struct Record {
    std::size_t at;
    std::size_t end;
    Range range;
    int mate_pos;  ///< negative if the mate lies outside
    bool is_mapped;
  };

  std::string text;
  std::vector<Record> records;

  void add(const bam1_t& record, Interval slice) {
    const bam1_core_t& core = record.core;
    const int name_length = core.l_qname - core.l_extranul;
    const std::size_t at = text.size();
    const auto put = [&](u32 word) { text.append(reinterpret_cast<const char*>(&word), sizeof(word)); };
    for (const i64 word :
         {i64{32 + record.l_data - core.l_extranul}, i64{0}, i64{0}, i64{(core.qual << 8) | name_length},
          (i64{core.flag} << 16) | core.n_cigar, i64{core.l_qseq}, i64{0}, i64{0}, core.isize})
      put(word);
    text.append(bam_get_qname(&record), name_length)
        .append(bam_get_qname(&record) + core.l_qname, record.l_data - core.l_qname);
    const bool mate_inside = core.mtid == core.tid && slice.range.contains(static_cast<int>(core.mpos));
    records.push_back(
        {at, text.size(),
         Range{static_cast<int>(core.pos), static_cast<int>(bam_endpos(&record))}.shifted(-slice.range.begin),
         mate_inside ? static_cast<int>(core.mpos) - slice.range.begin : -1, (core.flag & BAM_FUNMAP) == 0});
  }
};

/// The first slice gives the file its header.
struct Slices {
  std::vector<std::string> bases;
  std::vector<SliceRecords> records;
  hts::SamHeader header;

  void add(const SliceSource& source) {
    const alignments::AlignmentFile file(source.reads);
    const Interval slice = regions::parse_intervals(std::span(&source.region, 1), file.contigs()).at(0);
    std::vector<u8> codes(slice.range.length());
    fasta::Reference(source.reference).fetch(file.contigs()[slice.contig], slice.range, codes);
    bases.push_back(decode_bases(codes));

    const hts::File input(hts_open(source.reads.c_str(), "r"));
    hts::SamHeader own(input ? sam_hdr_read(input.get()) : nullptr);
    require(own != nullptr, "read " + source.reads);
    SliceRecords& all = records.emplace_back();
    const hts::SamRecord record(bam_init1());
    int status = 0;
    while ((status = sam_read1(input.get(), own.get(), record.get())) >= 0) {
      const bam1_core_t& core = record->core;
      if (core.tid == slice.contig && core.pos >= slice.range.begin && bam_endpos(record.get()) <= slice.range.end)
        all.add(*record, slice);
    }
    require(status == -1, "read " + source.reads);
    if (!header) header = std::move(own);
  }
};

/// One copy of the slice as BGZF blocks.
struct Copy {
  Place place;
  std::string bytes;
  std::vector<u64> ends;  ///< of each record, as an offset from the first block
};

/// `slice` is the thread's own.
Copy make_copy(const Options& options, SliceRecords& slice, Place place) {
  const int contig = place.contig;
  const int shift = place.shift;
  for (const SliceRecords::Record& record : slice.records) {
    u8* start = reinterpret_cast<u8*>(&slice.text[record.at]);
    const Range range = record.range.shifted(shift);
    i32_to_le(contig, start + 4);
    i32_to_le(range.begin, start + 8);
    u16_to_le(hts_reg2bin(range.begin, range.end, 14, 5), start + 14);
    i32_to_le(record.mate_pos < 0 ? -1 : contig, start + 24);
    i32_to_le(record.mate_pos < 0 ? -1 : record.mate_pos + shift, start + 28);
  }
  Copy copy{place, {}, {}};
  const std::unique_ptr<libdeflate_compressor, hts::Releaser<libdeflate_free_compressor>> deflater(
      libdeflate_alloc_compressor(options.level));
  std::string deflated(files::kMaxBlockData, 0);
  auto next = slice.records.begin();
  for (std::size_t begin = 0, end = 0; begin < slice.text.size(); begin = end) {
    end = std::min(begin + files::kMaxBlockData, slice.text.size());
    for (; next != slice.records.end() && next->end <= end; ++next)
      copy.ends.push_back((copy.bytes.size() << files::kOffsetShift) + (next->end - begin));
    if (!options.straddle && next != slice.records.end() && next->at > begin) end = next->at;
    const std::size_t size =
        libdeflate_deflate_compress(deflater.get(), &slice.text[begin], end - begin, deflated.data(), deflated.size());
    require(size > 0, "compress a block");
    files::append_deflated({deflated.data(), size}, std::string_view(slice.text).substr(begin, end - begin),
                           copy.bytes);
    if (next != slice.records.begin() && std::prev(next)->end == end)
      copy.ends.back() = copy.bytes.size() << files::kOffsetShift;
  }
  return copy;
}

void write_header(const Options& options, sam_hdr_t* header, const Layout& layout, const std::string& path) {
  require(sam_hdr_remove_lines(header, "SQ", nullptr, nullptr) == 0, "edit the header");
  for (int index = 0; index < options.contigs; ++index) {
    const std::string line = "@SQ\tSN:" + contig_name(index) + "\tLN:" + std::to_string(layout.contig_lengths[index]);
    require(sam_hdr_add_lines(header, line.c_str(), 0) == 0, "edit the header");
  }
  hts::File output(hts_open(path.c_str(), "wb"));
  require(output && sam_hdr_write(output.get(), header) == 0 && hts_close(output.release()) == 0, "write " + path);
}

u64 write_reads(const Options& options, const Layout& layout, const Slices& slices) {
  const std::string path = options.folder / "reads.bam";
  write_header(options, slices.header.get(), layout, path);
  std::string end_marker;
  files::append_block("", end_marker);
  u64 written = std::filesystem::file_size(path) - end_marker.size();
  std::fstream output(path);
  output.seekp(static_cast<i64>(written));

  const hts::Index index(hts_idx_init(options.contigs, HTS_FMT_BAI, written << files::kOffsetShift, 14, 5));
  const auto make = [&](std::vector<SliceRecords>& own, std::size_t copy) {
    return make_copy(options, own[layout.places[copy].slice], layout.places[copy]);
  };
  u64 reads = 0;
  const auto write = [&](const Copy& copy) {
    const std::vector<SliceRecords::Record>& records = slices.records[copy.place.slice].records;
    bool done = output.write(copy.bytes.data(), std::ssize(copy.bytes)).good();
    for (std::size_t i = 0; i < copy.ends.size() && done; ++i) {
      const Range range = records[i].range.shifted(copy.place.shift);
      done = hts_idx_push(index.get(), copy.place.contig, range.begin, range.end,
                          (written << files::kOffsetShift) + copy.ends[i], records[i].is_mapped ? 1 : 0) == 0;
    }
    require(done, "write " + path);
    written += copy.bytes.size();
    reads += records.size();
  };
  threads::with_threads(threads::allowed_cpus(), [&] {
    threads::Workers<std::vector<SliceRecords>> own(
        [&] { return std::make_unique<std::vector<SliceRecords>>(slices.records); });
    threads::run_in_order(layout.places.size(), own, make, write);
  });
  require((output << end_marker).flush().good() && hts_idx_finish(index.get(), written << files::kOffsetShift) == 0 &&
              hts_idx_save(index.get(), path.c_str(), HTS_FMT_BAI) == 0,
          "write " + path);
  return reads;
}

int run(int argc, char** argv) {
  Options options;
  CLI::App app("Repeats a slice of a BAM file into FOLDER/reads.bam and FOLDER/ref.fa");
  app.add_option("reads", options.plain.reads)->required();
  app.add_option("reference", options.plain.reference)->required();
  app.add_option("region", options.plain.region)->required();
  app.add_option("folder", options.folder)->required();
  app.add_option("--contigs", options.contigs)->check(CLI::PositiveNumber)->capture_default_str();
  app.add_option("--copies", options.copies, "On each contig")->check(CLI::PositiveNumber)->capture_default_str();
  app.add_option("--level", options.level, "Of libdeflate")->check(CLI::Range(1, 12))->capture_default_str();
  app.add_flag("--straddle", options.straddle, "Fill each block, so that records straddle them");
  app.add_option_function<std::array<std::string, 3>>(
      "--hard", [&](const auto& given) { options.hard = {given[0], given[1], given[2]}; },
      "The reads, reference and region of a slice to spread among the copies");
  app.add_option("--hard-share", options.hard_share, "Of the bases")
      ->check(CLI::Range(0.0, 0.5))
      ->capture_default_str();
  CLI11_PARSE(app, argc, argv);

  Slices slices;
  slices.add(options.plain);
  if (!options.hard.reads.empty()) slices.add(options.hard);
  const Layout layout = lay_out(options, slices.bases);
  std::filesystem::create_directories(options.folder);
  write_reference(options, layout, slices.bases);
  std::cout << write_reads(options, layout, slices) << " reads\n";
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
