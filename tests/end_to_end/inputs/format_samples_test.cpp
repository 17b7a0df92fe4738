// The SAM, BAM and CRAM files with which htslib and samtools test themselves, where Debian installs them.

#include <gmock/gmock.h>
#include <spdlog/spdlog.h>

#include "src/engine/pipeline.hpp"
#include "src/engine/tile_planner.hpp"
#include "src/io/files/remote_file.hpp"
#include "src/io/vcf/header.hpp"
#include "tests/support/calling.hpp"

namespace plait::test {
namespace {

/// What htslib finds in a file, read from end to end without a reference.
struct Census {
  explicit Census(const std::string& path) {
    const hts::File file = files::open_to_read(path);
    const hts::SamHeader header(file && hts_check_EOF(file.get()) > 0 ? sam_hdr_read(file.get()) : nullptr);
    if (!header) return;
    for (int index = 0; index < sam_hdr_nref(header.get()); ++index) {
      const std::string name = sam_hdr_tid2name(header.get(), index);
      if (name.find(',') != std::string::npos || sam_hdr_tid2len(header.get(), index) > 2'100'000'000) return;
      contigs.push_back({name, static_cast<int>(sam_hdr_tid2len(header.get(), index))});
    }
    hts_set_opt(file.get(), CRAM_OPT_REQUIRED_FIELDS, SAM_FLAG | SAM_RNAME | SAM_POS);
    const hts::SamRecord record(bam_init1());
    std::pair<u32, hts_pos_t> last{~1U, 0};
    std::set<u32> seen;
    int status = 0;
    while ((status = sam_read1(file.get(), header.get(), record.get())) >= 0) {
      const std::pair<u32, hts_pos_t> place(record->core.tid, record->core.tid < 0 ? 0 : record->core.pos);
      // An index needs each contig's reads together, and no order of the contigs.
      if (place.first == last.first ? place < last : !seen.insert(place.first).second || last.first == ~0U) return;
      last = place;
      placed += record->core.tid >= 0 && place.second < contigs[place.first].length ? 1 : 0;
    }
    is_usable = status == -1 && !contigs.empty();
  }

  std::vector<Contig> contigs;
  u64 placed = 0;          ///< reads that start within a contig
  bool is_usable = false;  ///< whole, sorted, and within plait's limits
};

/// A file of unusable reads is refused. Read without that check, it has all its reads, and no call is lost.
void expect_refused_without_loss(options::CallOptions options, u64 placed) {
  EXPECT_THAT(
      error_of(Fault::kInput, [&] { call::run_call(options); }),
      testing::AllOf(testing::HasSubstr(options.reads[0]), testing::HasSubstr("none of its reads can be used")));
  std::map<options::ReaderChoice, std::string> lines;
  for (const options::ReaderChoice reader : {options::ReaderChoice::kHost, options::ReaderChoice::kDevice}) {
    options.reader = reader;
    engine::CallSetup setup(options);
    const RegionSet whole = engine::chosen_regions(options, setup.reads().contigs());
    const auto bytes = [&](Interval interval) { return setup.reads().bytes(interval); };
    const output::WorkCounts work =
        engine::run_pipeline(engine::plan_tiles(whole.intervals(), bytes, {1, 1 << 19, 1 << 23, 0}), setup.prepare(), 1,
                             [&](const engine::TileOutput& output) { lines[reader] += output.vcf.bytes; });
    EXPECT_EQ(work.reads.total(), placed);
    EXPECT_EQ(work[output::Count::kPassingRecords], 0);
  }
  EXPECT_EQ(lines[options::ReaderChoice::kDevice], lines[options::ReaderChoice::kHost]);
}

class FormatSamples : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (!fs::exists(root())) GTEST_SKIP() << root() << " is not installed";
    spdlog::set_level(spdlog::level::err);
    for (const fs::path& path : fs::recursive_directory_iterator(root())) {
      if (path.extension() == ".bam" || path.extension() == ".cram" || path.extension() == ".sam") files.insert(path);
      if (path.extension() != ".fa" || path.parent_path().filename() == "fastq" || path.stem() == "faidx") continue;
      const std::string copy = folder.write(std::to_string(references.size()) + ".fa", read_file(path));
      references.emplace(path, copy);
    }
  }

  [[nodiscard]] static fs::path root() { return "/usr/share/" + GetParam() + "/test"; }

  /// One beside the file that has its contigs; else one of N, unless that would be large or the file is CRAM.
  std::string reference_for(const fs::path& file, const std::vector<Contig>& contigs) {
    for (const auto& [path, reference] : references) {
      const auto fits = [&](const Contig& contig) { return reference.length_of(contig.name) == contig.length; };
      if (path.parent_path() == file.parent_path() && std::ranges::all_of(contigs, fits)) return reference.path();
    }
    std::string text;
    for (const Contig& contig : contigs) {
      if (file.extension() == ".cram" || text.size() + contig.length > 3'000'000) return "";
      text += ">" + contig.name + "\n" + std::string(contig.length, 'N') + "\n";
    }
    fs::remove(folder / "n.fa.fai");
    return folder.write("n.fa", text);
  }

  hts::Silence silence;
  TemporaryFolder folder;
  std::set<fs::path> files;
  std::map<fs::path, fasta::Reference> references;
};

TEST_P(FormatSamples, AreReadInFullOrRefused) {
  int read = 0;
  for (const fs::path& file : files) {
    SCOPED_TRACE(file);
    const Census census(file);
    options::CallOptions options;
    options.reference = census.is_usable ? reference_for(file, census.contigs) : references.begin()->second.path();
    if (options.reference.empty()) continue;
    options.reads = {file};
    options.output = folder / "a.vcf";
    options.device = options::DeviceChoice::kCpu;
    options.threads = 1;
    // Its index is that of an earlier version of the file.
    if (!census.is_usable || file.filename() == "11_target.bam") {
      EXPECT_THAT(
          error_of(Fault::kInput, [&] { alignments::ReadFiles(options.reads, {}, "", vcf::require_vcf_names); }),
          testing::HasSubstr(file));
      continue;
    }
    ++read;
    if (engine::CallSetup(options).unusable_file()) {
      expect_refused_without_loss(options, census.placed);
      continue;
    }
    EXPECT_EQ(call::run_call(options).work.reads.total(), census.placed);
    const Lines on_host = read_records(options.output);
    options.reader = options::ReaderChoice::kDevice;
    EXPECT_EQ(call::run_call(options).work.reads.total(), census.placed);
    EXPECT_EQ(read_records(options.output), on_host);
  }
  EXPECT_GT(read, 50);
  RecordProperty("read", read);
}

INSTANTIATE_TEST_SUITE_P(Of, FormatSamples, testing::Values("htslib-test", "samtools"));

}  // namespace
}  // namespace plait::test
