// libFuzzer's way into the parsers; scripts/fuzz runs it. $PLAIT_FUZZ names the target. Each may throw Error, and
// nothing else.

#include <libdeflate.h>
#include <spdlog/spdlog.h>

#include <cstdlib>
#include <fstream>
#include <map>
#include <sstream>

#include "callers/device/device.hpp"
#include "callers/flate/inflate.hpp"
#include "plait/detail/exec/host_memory.hpp"
#include "plait/detail/exec/lanes.hpp"
#include "plait/joint.hpp"
#include "src/commands/call/job.hpp"
#include "src/commands/explain/site_query.hpp"
#include "src/commands/gatk/arguments.hpp"
#include "src/commands/recall/old_file.hpp"
#include "src/compare/call_reader.hpp"
#include "src/compare/strata.hpp"
#include "src/io/files/bgzf.hpp"
#include "src/io/files/path_checks.hpp"
#include "src/io/hts/handles.hpp"
#include "src/io/regions/intervals.hpp"
#include "src/io/text/fields.hpp"
#include "src/io/vcf/reader.hpp"
#include "src/options/forced_alleles.hpp"
#include "src/options/settings_header.hpp"
#include "src/output/model_header.hpp"
#include "tests/support/cram_peer.hpp"

namespace plait::fuzz {
namespace {

using namespace std::string_literals;
using Input = const std::string&;

/// The working folder is scratch, and has the sample's ref.fa.
fasta::Reference& sample_reference() {
  static fasta::Reference reference("ref.fa");
  return reference;
}

std::string saved(const std::string& name, Input bytes) {
  // Some file systems wait for the disk when a file is overwritten.
  std::remove(name.c_str());
  std::ofstream(name, std::ios::binary) << bytes;
  return name;
}

void require(bool holds) {
  if (!holds) std::abort();
}

/// False after an Error.
template <class Body>
bool succeeds(Body body) {
  try {
    body();
    return true;
  } catch (const Error&) {
    return false;
  }
}

void check_intervals(const std::string& argument) {
  const std::vector<Contig>& contigs = sample_reference().contigs();
  for (const Interval& interval : regions::parse_intervals({&argument, 1}, contigs, {.padding = 7}))
    require(interval.range.begin >= 0 && !interval.range.empty() &&
            interval.range.end <= contigs.at(interval.contig).length);
}

void regions(Input text) {
  // It must not name a file elsewhere, or a server.
  if (text.find_first_of("/\0"s) != std::string::npos || files::is_url(text)) return;
  succeeds([&] { check_intervals(text); });
  explain::parse_site(text, sample_reference().contigs(), sample_reference());
}

void tables(Input text) {
  for (const char* name : {"x.bed", "x.list", "x.vcf"}) succeeds([&] { check_intervals(saved(name, text)); });
  compare::read_strata_table("x.bed");
}

void arguments(Input text) {
  if (text.find_first_of("/:\0"s) != std::string::npos) return;
  std::vector<std::string> words = {"HaplotypeCaller"};
  for (std::string_view rest = text; !rest.empty();) words.emplace_back(text::take_field(rest, ' '));
  for (const options::Setting& setting : options::all_settings()) {
    try {
      options::CallSettings settings;
      setting.set(settings, words.back());
      options::read_settings("",
                             std::array{options::settings_header_line(settings).substr(
                                 0, options::settings_header_line(settings).size() - 1)},
                             {}, settings);
    } catch (const std::invalid_argument&) {
      continue;
    }
  }
  gatk::translate(words);
}

void header(Input text) {
  const std::string path = saved("x.vcf", text);
  options::CallSettings settings;
  succeeds([&] { options::read_settings(path, vcf::VcfReader(path).meta_lines(), {}, settings); });
  const std::array libraries = {LibraryName{"SAMPLE", ""}};
  const model::ErrorModel model(output::read_model(path, libraries));
}

void calls(Input text) {
  const std::string path = saved("x.vcf", text);
  const std::vector<Contig>& contigs = sample_reference().contigs();
  const RegionSet all(regions::parse_intervals({}, contigs));
  succeeds([&] { compare::read_calls({path, "", "", "", "QUAL", false}, contigs, {all, all, all}); });
  succeeds([&] { options::read_forced_sites(path, contigs, sample_reference()); });
  recall::read_old_file(path, RegionSet::union_of({{0, {100, 900}}}), contigs, sample_reference());
}

/// The records of two gVCFs, of one sample and of two, and after a zero their pedigree.
void gvcf(Input text) {
  const std::size_t end = text.find('\0');
  const std::string header = "##contig=<ID=c,length=30000>\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\t";
  JointRequest request;
  request.gvcfs = {saved("a.g.vcf", "##source=plait\n" + header + "a\n" + text.substr(0, end)),
                   saved("b.g.vcf", header + "b\tc\n" + text.substr(0, end))};
  request.options = {
      {"threads", "1"}, {"allele-annotations", "true"}, {"local-alleles", text.size() % 2 == 0 ? "true" : "false"}};
  if (end != std::string::npos) request.options.emplace_back("ped", saved("x.ped", text.substr(end + 1)));
  genotype_gvcfs(request, [](const CallRecord& record) { require(std::isfinite(record.quality)); });
}

/// After a zero comes the index, if there is one.
void fasta(Input text) {
  const std::size_t end = text.find('\0');
  std::remove("x.fa.fai");
  std::remove("x.fa.gzi");
  if (end != std::string::npos) saved("x.fa.fai", text.substr(end + 1));
  fasta::Reference reference(saved("x.fa", text.substr(0, end)));
  for (const Contig& contig : reference.contigs()) reference.letters(contig, {0, std::min(contig.length, 1000)});
}

void deflate(Input bytes) {
  static const std::unique_ptr<libdeflate_decompressor, hts::Releaser<libdeflate_free_decompressor>> peer(
      libdeflate_alloc_decompressor());
  std::vector<u8> expected(1 << 16);
  std::size_t size = bytes.size();
  const bool valid = libdeflate_deflate_decompress(peer.get(), bytes.data(), bytes.size(), expected.data(),
                                                   expected.size(), &size) == LIBDEFLATE_SUCCESS;
  expected.resize(std::min(size, expected.size()));
  // A block's trailer follows its bytes, and the inflater reads whole words.
  std::vector<u8> from(bytes.begin(), bytes.end());
  from.resize(from.size() + 8);
  std::vector<u8> text(expected.size() + Arena::kSlack);
  flate::InflateScratch scratch{};
  const bool sound =
      flate::inflate(SerialLanes(), std::span(from).first(bytes.size()), std::span(text).first(expected.size()),
                     libdeflate_crc32(0, expected.data(), expected.size()), flate::crc_tables(), scratch);
  require(!sound || !valid || std::equal(expected.begin(), expected.end(), text.begin()));
}

/// The card's reader alone, on records that need not be fit for an index.
void records(Input text) {
  static const std::unique_ptr<device::Device> device = device::open_cpu_device();
  constexpr Range kRange{0, 2000};
  if (text.empty()) return;
  std::string block;
  files::append_block(text, block);
  const auto size = static_cast<u32>(text.size());
  const std::vector<u8> bytes(block.begin(), block.end());
  const std::array deflated = {
      bam::BgzfBlock{{18, static_cast<u32>(block.size() - 26)}, {0, size}, libdeflate_crc32(0, text.data(), size)}};
  const std::array runs = {bam::RecordRun{{0, size}, 0, 0}};
  const std::array queries = {bam::SegmentQuery{0, kRange.end, kRange, kRange, 0}};
  const std::array groups = {bam::ReadGroupInfo{1, 0, 0, bam::ReadGroupInfo::kLeftOut}};
  const std::array files = {bam::FileReadGroups{{0, size % 2}, {0, 0, 0, bam::ReadGroupInfo::kKnown}}};
  std::vector<u8> ref(kRange.length() + Arena::kSlack);
  sample_reference().fetch(sample_reference().contigs()[0], kRange, std::span(ref).first(kRange.length()));
  std::array segments = {reads::LoadedSegment{0, {0, kRange.end}, {}}};
  reads::ReadCounts counts{};
  Arena memory = host_arena();
  const std::unique_ptr<device::TileStages> steps = device->start_tile(memory);
  if (steps->read_bam({bytes, deflated, runs, queries, files, groups, {}}, std::span(ref).first(kRange.length()),
                      segments, counts))
    steps->find_candidates({std::array{stages::PloidyStep{0, 2}}, {}, {}});
}

/// The records of a BAM file, through the whole caller with each reader.
void whole_bam(Input text) {
  std::string bytes;
  files::append_block("BAM\1\0\0\0\0\1\0\0\0\5\0\0\0chr1\0\0\x7d\0\0"s, bytes);
  if (!text.empty()) files::append_block(text, bytes);
  files::append_block("", bytes);
  options::CallOptions options;
  options.reference = "ref.fa";
  options.reads = {saved("x.bam", bytes)};
  options.regions = {"chr1:1-1000"};
  options.device = options::DeviceChoice::kCpu;
  options.threads = 1;
  options.gvcf = "x.g.vcf";
  if (text.size() % 2 == 0) options.bam_output = "y.bam";
  const auto records_by = [&](options::ReaderChoice reader) {
    options.reader = reader;
    std::string all;
    if (!succeeds([&] { call::run_call(options); })) return all;
    for (vcf::VcfReader lines(options.gvcf); const auto record = lines.next();) all += record->line;
    return all;
  };
  const std::string on_host = records_by(options::ReaderChoice::kHost);
  options.bam_output.clear();
  require(records_by(options::ReaderChoice::kDevice) == on_host);
}

/// A CRAM file of the sample, with its checksums mended. What the card's reader accepts must be what htslib decodes.
void whole_cram(Input text) {
  constexpr u32 kMostBytes = 1 << 20;
  constexpr Interval kWanted{0, {0, 1000}};
  // Only the containers of reads come from the input. The folder has the header and the end of a file.
  static const std::string start = (std::ostringstream() << std::ifstream("start.cram").rdbuf()).str();
  static const std::string index = saved("x.crai", fmt::format("0\t1\t1000\t{}\t1\t1\n", start.size()));
  static const std::string end = (std::ostringstream() << std::ifstream("end.cram").rdbuf()).str();
  std::string bytes = start + text;
  test::mend_checksums(bytes);
  test::CramPeers peers(saved("x.cram", bytes + end), "ref.fa", index);
  const auto records = peers.by_device(kWanted, kMostBytes);
  // htslib also reads the compression header of a first container that lies outside the interval.
  if (records) require(succeeds([&] { require(*records == peers.by_htslib(kWanted)); }) || records->empty());
}

}  // namespace
}  // namespace plait::fuzz

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace plait::fuzz;
  static const std::map<std::string, void (*)(Input)> targets = {
      {"regions", regions}, {"tables", tables}, {"arguments", arguments}, {"header", header},
      {"calls", calls},     {"fasta", fasta},   {"deflate", deflate},     {"records", records},
      {"bam", whole_bam},   {"gvcf", gvcf},     {"cram", whole_cram}};
  static const char* const name = secure_getenv("PLAIT_FUZZ");
  spdlog::set_level(spdlog::level::off);
  const plait::hts::Silence silence;
  succeeds([&] { targets.at(name == nullptr ? "" : name)({data, data + size}); });
  return 0;
}
