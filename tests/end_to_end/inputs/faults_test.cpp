// What a run leaves behind when the disk, a pipe, a signal or the device stops it.

#include <csignal>

#include "callers/device/device.hpp"
#include "src/engine/pipeline.hpp"
#include "tests/support/every_command.hpp"

namespace plait::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Faults : public EveryCommand {
 protected:
  /// Every command, with out/ for its files.
  static Lines commands() {
    Lines all;
    for (const std::string& command : commands_on_reads())
      all.push_back("plait " + command + " -R ref.fa -I reads.bam --device cpu");
    all.emplace_back(
        "plait call -R ref.fa -I reads.bam -O out/a.bcf --gvcf out/a.g.vcf.gz --bam-output out/a.bam --device cpu "
        "--read-on device");
    all.emplace_back("plait eval truth.vcf expected.vcf -r ref.fa -o out/e");
    return all;
  }

  [[nodiscard]] std::string visible_outputs() const { return ok("cksum out/*"); }
};

TEST_F(Faults, AFullDiskLeavesOlderOutputsWhole) {
  for (const std::string& command : commands()) {
    ok("rm -f out/*; " + command);
    const std::string before = visible_outputs();
    const Lines names = outputs();
    const Outcome outcome = run("ulimit -f 2; " + command);
    EXPECT_EQ(outcome.status, static_cast<int>(Fault::kResource)) << command;
    EXPECT_THAT(outcome.err, testing::ContainsRegex("error: out/.*: it cannot be written: File too large"));
    EXPECT_EQ(visible_outputs(), before);
    EXPECT_EQ(outputs(), names);
  }
  ok("rm out/*");
  expect_refusal("call -O /dev/full", Fault::kResource, HasSubstr("No space left"));
  expect_refusal("ulimit -f 50; TMPDIR=out plait call -R ref.fa -I - -O a.vcf <reads.bam", Fault::kResource,
                 HasSubstr("out: temporary files cannot be written there"));
}

TEST_F(Faults, AClosedPipeIsAnError) {
  Lines all = commands();
  all[0] = "call -O -";
  all.erase(all.begin() + 3);
  for (const std::string& command : all) {
    const Outcome outcome = run("exec 5> >(true); wait $!; " + command + " >&5");
    EXPECT_EQ(outcome.status, static_cast<int>(Fault::kResource)) << command;
    EXPECT_THAT(outcome.err, HasSubstr("standard output: it cannot be written: Broken pipe"));
  }
}

TEST_F(Faults, ASignalLeavesOlderOutputsWhole) {
  ok("call -O out/a.vcf.gz -L chr2; mkdir tmp; cp reads.bam x.bam");
  const std::string before = visible_outputs();
  for (const auto& [name, number] : {std::pair("INT", SIGINT),
                                     {"TERM", SIGTERM},
                                     {"HUP", SIGHUP},
                                     {"XCPU", SIGXCPU},
                                     {"USR1", SIGUSR1},
                                     {"USR2", SIGUSR2},
                                     {"KILL", SIGKILL}}) {
    for (const std::string command :
         {"call --read-on host", "call --read-on device", "recall --vcf out/a.vcf.gz -L chr1"}) {
      // Without job control, the shell would make it ignore SIGINT.
      const Outcome outcome = run("set -m; ulimit -c 0; rm -f out/.*part; TMPDIR=tmp plait " + command +
                                  " -R ref.fa -I x.bam -O out/a.vcf.gz --device cpu --tile-size 1 &\n"
                                  "until ls -A out | grep -q 'tbi.*part'; do kill -0 $!; sleep 0.01; done; kill -" +
                                  name + " $!; wait $!");
      EXPECT_EQ(outcome.status, 128 + number);
      EXPECT_EQ(visible_outputs(), before);
      if (number == SIGKILL) continue;
      EXPECT_THAT(outcome.err, HasSubstr(std::string("error: stopped by SIG") + name));
      EXPECT_THAT(outputs(), ElementsAre("a.vcf.gz", "a.vcf.gz.tbi"));
      EXPECT_EQ(ok("ls -A tmp"), "");
    }
  }
}

TEST_F(Faults, ThreadsThatCannotStartAreALackOfResources) {
  if (run("ulimit -v 400000; plait --version").status != 0) GTEST_SKIP() << "a sanitizer needs more address space";
  int refusals = 0;
  for (const std::string limit : {"150000", "250000", "400000"}) {
    const Outcome outcome =
        run("rm -f out/*; ulimit -v " + limit + "; call -O out/a.vcf.gz --device cpu --threads 256 --tile-size 20");
    if (outcome.status == 0) continue;
    ++refusals;
    EXPECT_EQ(outcome.status, static_cast<int>(Fault::kResource)) << outcome.err;
    EXPECT_THAT(outcome.err, HasSubstr("Use fewer --threads"));
    EXPECT_THAT(outputs(), testing::IsEmpty());
  }
  EXPECT_GT(refusals, 0);
}

TEST_F(Faults, DamageThatIsFoundLateLeavesOlderOutputsWhole) {
  ok("call -O out/a.vcf.gz -L chr2; printf XXXX | dd of=reads.bam bs=1 seek=200000 conv=notrunc");
  const std::string before = visible_outputs();
  const Outcome outcome = run("call -O out/a.vcf.gz --model expected.vcf --tile-size 1000 --without fit");
  EXPECT_EQ(outcome.status, static_cast<int>(Fault::kInput));
  EXPECT_THAT(outcome.err, HasSubstr("reads.bam: the reads in chr1:"));
  EXPECT_THAT(outputs(), ElementsAre("a.vcf.gz", "a.vcf.gz.tbi"));
  EXPECT_EQ(visible_outputs(), before);
}

TEST_F(Faults, MistakesAreFoundBeforeTheReadsHaveEnded) {
  ok("sed s/chr// ref.fa >other.fa");
  const auto refuse = [&](const std::string& arguments, Fault fault, const std::string& message) {
    expect_refusal("(cat reads.bam; while printf x; do sleep 0.05; done) | timeout 60 plait call -I - " + arguments,
                   fault, HasSubstr(message));
  };
  refuse("-R none.fa -O out/a.vcf", Fault::kInput, "none.fa: No such file");
  refuse("-R other.fa -O out/a.vcf", Fault::kInput, "it shares no contig");
  refuse("-R ref.fa -O out/a.vcf --model none.vcf", Fault::kInput, "none.vcf: No such file");
  refuse("-R ref.fa -O out/a.vcf -L 2", Fault::kUsage, "no contig '2'");
  refuse("-R ref.fa -O out/a.txt", Fault::kUsage, "its name does not tell the format");
  refuse("-R ref.fa -O none/a.vcf", Fault::kResource, "none/a.vcf: it cannot be written");
  refuse("-R ref.fa -O out/a.vcf --stats none/a.json", Fault::kResource, "none/a.json: it cannot be written");
  refuse("-R ref.fa -O out/a.vcf --device gpu --gpu 99", Fault::kDevice, "GPU");
}

struct Room {
  int windows = 1000;
  std::size_t text_bytes = std::size_t{1} << 30;
};

/// The CPU's stages, with little room.
class SmallStages final : public device::TileStages {
 public:
  SmallStages(std::unique_ptr<device::TileStages> cpu, Room room) : cpu_(std::move(cpu)), room_(room) {}

  std::span<const u8> take_bytes(std::size_t most, const ByteSource& source) override {
    return cpu_->take_bytes(most, source);
  }
  bool read_cram(const cram::CramRequest& request, Bases ref, std::span<reads::LoadedSegment> segments,
                 reads::ReadCounts& counts) override {
    return cpu_->read_cram(request, ref, segments, counts);
  }
  bool read_bam(const bam::BamRequest& request, Bases ref, std::span<reads::LoadedSegment> segments,
                reads::ReadCounts& counts) override {
    return cpu_->read_bam(request, ref, segments, counts);
  }
  void take_reads(const reads::TileReads& reads) override { cpu_->take_reads(reads); }
  void choose_sample(int sample, int samples, std::span<reads::LoadedSegment> segments) override {
    cpu_->choose_sample(sample, samples, segments);
  }
  stages::TileEvidence find_candidates(const stages::EvidenceRequest& request) override {
    return cpu_->find_candidates(request);
  }
  device::WindowResults score(const device::ScoreRequest& request) override {
    if (size_of(request.plan->windows) > room_.windows) throw device::DeviceFull();
    return cpu_->score(request);
  }
  void call_with_tags(const calls::CallRequest& request, std::span<const i8> tags,
                      device::WindowResults& results) override {
    cpu_->call_with_tags(request, tags, results);
  }
  std::span<const RefConfidenceCounts> ref_counts(const gvcf::RefCountRequest& request) override {
    return cpu_->ref_counts(request);
  }
  std::span<const gvcf::RefBlock> ref_blocks(const gvcf::RefBlockRequest& request) override {
    return cpu_->ref_blocks(request);
  }
  callable::Survey survey(const callable::SurveyRequest& request) override { return cpu_->survey(request); }
  std::span<const fractions::SeenAllele> find_seen_alleles(
      std::span<const fractions::SegmentSearch> searches) override {
    return cpu_->find_seen_alleles(searches);
  }
  std::span<const fractions::AlleleCounts> count_seen_alleles(const fractions::CountRequest& request) override {
    return cpu_->count_seen_alleles(request);
  }
  std::optional<std::span<const bam::GroupStart>> group_records(const bam::BamRequest& request,
                                                                int window_shift) override {
    return cpu_->group_records(request, window_shift);
  }
  bam::DeflatedBlocks deflate(std::span<const u8> text, u32 block_bytes) override {
    if (text.size() > room_.text_bytes) throw device::DeviceFull();
    return cpu_->deflate(text, block_bytes);
  }
  BatchResultView assemble_and_score(const WindowBatchView& batch, const AssemblySettings& settings) override {
    return cpu_->assemble_and_score(batch, settings);
  }
  double time_pair_hmm(const PairBatchView& pairs, std::span<float> sums) override {
    return cpu_->time_pair_hmm(pairs, sums);
  }

 private:
  std::unique_ptr<device::TileStages> cpu_;
  Room room_;
};

class SmallDevice final : public device::Device {
 public:
  explicit SmallDevice(Room room) : room_(room) {}

  [[nodiscard]] bool is_gpu() const override { return true; }
  [[nodiscard]] std::string name() const override { return "small"; }
  [[nodiscard]] std::size_t peak_memory_bytes() const override { return 0; }
  std::unique_ptr<device::TileStages> start_tile(Arena& results) override {
    return std::make_unique<SmallStages>(device::open_cpu_device()->start_tile(results), room_);
  }

 private:
  Room room_;
};

TEST(SmallGpu, GetsSmallerBatchesBeforeTheCpuHelps) {
  engine::CallSetup setup(options_for(sample_folder()));
  engine::CallContext context = setup.prepare();
  context.output.gvcf = setup.style(true);
  const RegionSet regions({{0, {100, 15'000}}, {0, {21'000, 32'000}}, {1, {0, 8000}}});
  context.output.written = &regions;
  const std::vector<Tile> tiles = {{{{0, {{100, 15'000}, {21'000, 32'000}}, 0}, {1, {{0, 8000}}, 0}}, 1}};
  const auto run_on = [&](Room room) {
    SmallDevice device(room);
    context.device = &device;
    std::array<std::string, 2> text;
    const output::WorkCounts work = engine::run_pipeline(tiles, context, 2, [&](const engine::TileOutput& output) {
      text[0] += output.vcf.bytes;
      text[1] += output.gvcf.bytes;
    });
    return std::pair(text, work);
  };
  for (const bool reads_on_device : {false, true}) {
    context.reads_on_device = reads_on_device;
    const auto [text, work] = run_on({});
    EXPECT_EQ(work[output::Count::kTilesHalved], 0);
    const auto [halved_text, halved] = run_on({static_cast<int>(work[output::Count::kWindows] / 2)});
    EXPECT_EQ(halved_text, text);
    EXPECT_GT(halved[output::Count::kTilesHalved], 0);
    EXPECT_EQ(halved[output::Count::kGpuWindows], halved[output::Count::kWindows]);
    const auto [helped_text, helped] = run_on({1});
    EXPECT_EQ(helped_text, text);
    EXPECT_EQ(helped[output::Count::kGpuWindows], 0);
    EXPECT_EQ(helped[output::Count::kRecords], work[output::Count::kRecords]);
  }
  // The room may also end while a gVCF is compressed, after some of its lines were taken.
  const std::string plain = run_on({}).first[1];
  context.output.gvcf->encoding.compressed = true;
  const TemporaryFolder folder;
  for (const std::size_t text_bytes : {plain.size(), plain.size() / 2, std::size_t{1}}) {
    const auto [text, work] = run_on({1000, text_bytes});
    EXPECT_EQ(work[output::Count::kTilesHalved] > 0, text_bytes < plain.size());
    EXPECT_TRUE(shell("gzip -dc " + folder.write("a.gz", text[1])).out == plain) << text_bytes;
  }
}

}  // namespace
}  // namespace plait::test
