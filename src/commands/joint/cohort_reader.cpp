#include "src/commands/joint/cohort_reader.hpp"

#include <oneapi/tbb/parallel_for.h>
#include <spdlog/fmt/fmt.h>

#include <map>
#include <set>

#include "callers/records/alleles.hpp"
#include "plait/error.hpp"
#include "src/io/gvcf_input/gvcf_values.hpp"

namespace plait::joint {
namespace {

/// A smaller gap between regions is read through.
constexpr int kRunGap = 100'000;
/// A chunk has about this much text for each sample. Each chunk inflates one BGZF block of every file a second time.
constexpr double kBytesPerSample = 500'000;
constexpr double kLeastChunkBytes = 100e6;
/// What a 30x gVCF with default bands has.
constexpr double kUsualBytesPerBase = 14;
constexpr int kMaxChunkCells = 50;

std::vector<Interval> runs_of(const RegionSet& wanted) {
  std::vector<Interval> runs;
  for (const Interval& interval : wanted.intervals()) {
    const Range cells = cohort::cells_over(interval.range);
    if (runs.empty() || runs.back().contig != interval.contig || cells.begin - runs.back().range.end >= kRunGap)
      runs.push_back({interval.contig, cells});
    runs.back().range.end = cells.end;
  }
  return runs;
}

Range with_halo(Range cells) { return {std::max(0, cells.begin - cohort::kCellHalo), cells.end}; }

}  // namespace

void in_parallel(int count, const std::function<void(int)>& work) { tbb::parallel_for(0, count, work); }

CohortSamples::CohortSamples(std::span<const gvcf_input::GvcfFile> files) : of_files(files.size()) {
  std::map<std::string, std::pair<std::size_t, std::size_t>> places;
  for (std::size_t file = 0; file < files.size(); ++file) {
    of_files[file].resize(files[file].samples.size());
    for (std::size_t column = 0; column < files[file].samples.size(); ++column) {
      const auto [known, is_new] = places.try_emplace(files[file].samples[column], file, column);
      if (is_new) continue;
      throw Error(
          Fault::kInput, files[file].path,
          fmt::format("its sample {} is given twice, also in {}", known->first, files[known->second.first].path),
          "Leave one out, or give them other names in a sample-name map");
    }
  }
  for (const auto& [name, place] : places) {
    of_files[place.first][place.second] = size_of(names);
    names.push_back(name);
    paths.push_back(files[place.first].path);
  }
}

CohortReader::CohortReader(const ReaderInputs& inputs, const RegionSet& wanted)
    : inputs_(inputs),
      wanted_(&wanted),
      runs_(runs_of(wanted)),
      run_offsets_(inputs.files->files().size()),
      bookmarks_(run_offsets_.size()),
      chunks_(run_offsets_.size()),
      records_(inputs.samples->names.size()) {
  std::set<std::string_view> known;
  for (const Contig& contig : inputs.contigs) known.insert(contig.name);
  inputs.files->each_index(in_parallel, [&](int file, const vcf::TabixLookup& index) {
    const std::vector<std::string> own = index.contigs();
    const auto is_known = [&](const std::string& name) { return known.contains(name); };
    if (const auto other = std::ranges::find_if_not(own, is_known);
        other != own.end() && (!inputs.has_regions || std::ranges::none_of(own, is_known))) {
      const std::string& path = inputs.files->files()[file].path;
      if (inputs.reference == nullptr)
        throw Error(Fault::kInput, path, "no header gives the length of its contig " + *other,
                    "Give the reference with -R");
      throw Error(Fault::kInput, path,
                  fmt::format("it is of another reference: it has records on {}, which {} lacks; that starts with {}",
                              *other, inputs.reference->path(), inputs.contigs.front().name),
                  "Give the reference that it was called against, or choose other contigs with -L");
    }
    run_offsets_[file].reserve(runs_.size());
    for (const Interval& run : runs_)
      run_offsets_[file].push_back(
          index.offset_before(inputs.contigs[run.contig].name, with_halo(run.range)).value_or(0));
  });
}

u64 CohortReader::all_bases() const { return RegionSet(runs_).bases(); }

std::optional<std::vector<cohort::Cell>> CohortReader::next_chunk() {
  if (left_.empty()) {
    if (++run_ >= size_of(runs_)) return {};
    left_ = runs_[run_].range;
    for (std::size_t file = 0; file < bookmarks_.size(); ++file) {
      const u64 offset = run_offsets_[file][run_];
      bookmarks_[file].offset = offset == 0 ? std::nullopt : std::optional(offset);
    }
  }
  const auto samples = static_cast<double>(records_.size());
  const double bases =
      std::max(kLeastChunkBytes, kBytesPerSample * samples) / std::max(bytes_per_base_, kUsualBytesPerBase * samples);
  const int count =
      bytes_per_base_ == 0 ? 1 : std::clamp(static_cast<int>(bases / cohort::kCellLength), 1, kMaxChunkCells);
  const Interval chunk{runs_[run_].contig,
                       {left_.begin, left_.begin + std::min(left_.length(), count * cohort::kCellLength)}};

  const Contig& contig = inputs_.contigs[chunk.contig];
  if (inputs_.reference != nullptr) {
    const Range around{with_halo(chunk.range).begin,
                       static_cast<int>(std::min<i64>(contig.length, i64{chunk.range.end} + cohort::kCellHalo))};
    bases_.resize(around.length());
    inputs_.reference->fetch(contig, around, bases_);
    ref_ = {bases_, around.begin};
  }
  in_parallel(size_of(chunks_), [&](int file) { read_file(file, chunk); });
  double bytes = 0;
  for (const gvcf_input::GvcfChunk& one : chunks_) bytes += static_cast<double>(one.bytes());
  // The blocks at a chunk's two ends are inflated whole, however short it is.
  constexpr double kEndBytes = 1 << 16;
  bytes_per_base_ = std::max({1.0, bytes_per_base_, (bytes - (kEndBytes * size_of(chunks_))) / chunk.range.length()});

  // No site starts before the next line of any file.
  const int next = std::ranges::min(bookmarks_, {}, &gvcf_input::Bookmark::next_pos).next_pos;
  const int begin = std::min(left_.end, std::max(chunk.range.end, cohort::cells_over({next, next}).begin));
  bases_done_ += begin - std::exchange(left_.begin, begin);
  std::vector<cohort::Cell> cells;
  for (Range rest = chunk.range; !rest.empty();) {
    const Range cell = cohort::cells_over({rest.begin, rest.begin + 1});
    if (wanted_->overlaps(chunk.contig, cell)) cells.push_back({chunk.contig, cell, ref_, {}});
    rest.begin = cell.end;
  }
  return cells;
}

void CohortReader::read_file(int file, Interval chunk) {
  const gvcf_input::GvcfFile& source = inputs_.files->files()[file];
  const std::span<const int> samples = inputs_.samples->of_files[file];
  chunks_[file].read(source, inputs_.contigs[chunk.contig], with_halo(chunk.range), chunk.range.end - cohort::kCellHalo,
                     bookmarks_[file]);
  for (const int sample : samples) records_[sample].clear();
  chunks_[file].each_variant([&](const vcf::RecordView& line) {
    check_ref(file, line);
    gvcf_input::read_variant(source.path, line, size_of(samples), [&](int column, Variant record) {
      record.contig = chunk.contig;
      fit_ploidy(samples[column], record);
      std::vector<Variant>& own = records_[samples[column]];
      if (!own.empty() && own.back().pos == record.pos && !own.back().is_rejected() && !record.is_rejected())
        gvcf_input::refuse_record(source.path, line, "is the second at that position",
                                  "Join such records with bcftools norm -m +any");
      own.push_back(std::move(record));
    });
  });
}

void CohortReader::check_ref(int file, const vcf::RecordView& record) const {
  const Range known = Range{0, size_of(record.ref)}.within(ref_.range().shifted(-record.range.begin));
  for (int offset = known.begin; offset < known.end; ++offset) {
    const u8 own = encode_base(record.ref[offset]);
    const u8 expected = ref_[record.range.begin + offset];
    if (own == expected || own == kN || expected == kN) continue;
    gvcf_input::refuse_record(inputs_.files->files()[file].path, record,
                              fmt::format("is of another reference: it has {} where {} has {}", record.ref[offset],
                                          inputs_.reference->path(), decode_base(expected)),
                              "Give the reference that it was called against");
  }
}

void CohortReader::fit_ploidy(int sample, Variant& record) const {
  const int ploidy = inputs_.ploidies->at(record.contig, record.pos).ploidies[sample];
  SampleCall& call = record.samples[0];
  if (ploidy == 1 && call.ploidy == 2) records::code_as_haploid(call, size_of(record.alleles));
  if (ploidy > 0) return;
  call = {};
  call.ploidy = 0;
}

std::vector<SampleGvcf> CohortReader::samples_in(const cohort::Cell& cell) const {
  std::vector<SampleGvcf> samples(records_.size());
  for (std::size_t file = 0; file < chunks_.size(); ++file) {
    for (const int sample : inputs_.samples->of_files[file]) {
      const std::span<const Variant> all = records_[sample];
      const auto first =
          std::ranges::find_if(all, [&](const Variant& record) { return record.end() > with_halo(cell.range).begin; });
      samples[sample].records = {first, std::ranges::lower_bound(first, all.end(), cell.range.end, {}, &Variant::pos)};
      samples[sample].has_own_calls = inputs_.files->files()[file].has_own_calls;
    }
  }
  return samples;
}

std::vector<int> CohortReader::add_blocks(const cohort::Cell& cell, std::span<const cohort::CohortSite> sites,
                                          std::span<SampleGvcf> samples) const {
  std::vector<int> uncovered(samples.size());
  in_parallel(size_of(chunks_), [&](int file) {
    const std::span<const int> own = inputs_.samples->of_files[file];
    for (const int sample : own) samples[sample].blocks.resize(sites.size());
    int gaps = 0;
    for (std::size_t site = 0; site < sites.size(); ++site)
      gaps += add_block(file, cell.contig, sites[site].range.begin, site, samples) ? 0 : 1;
    for (const int sample : own) uncovered[sample] = gaps;
  });
  return uncovered;
}

bool CohortReader::add_block(int file, int contig, int pos, std::size_t site, std::span<SampleGvcf> samples) const {
  const std::span<const int> own = inputs_.samples->of_files[file];
  const std::span<const int> ploidies = inputs_.ploidies->at(contig, pos).ploidies;
  const std::optional<vcf::RecordView> line = chunks_[file].block_at(pos);
  if (!line) {
    for (const int sample : own) samples[sample].blocks[site].ploidy = ploidies[sample];
    const auto covers = [&](const Variant& record) { return record.pos <= pos && pos < record.end(); };
    return std::ranges::any_of(own, [&](int sample) { return std::ranges::any_of(samples[sample].records, covers); });
  }
  check_ref(file, *line);
  line->each_sample(size_of(own), [&](int column, const vcf::SampleView& values) {
    RefCall& block = samples[own[column]].blocks[site];
    const int ploidy = ploidies[own[column]];
    if (ploidy > 0) block = gvcf_input::read_block(inputs_.files->files()[file].path, *line, values);
    if (ploidy > 1 || block.ploidy != 2) return;
    block.ploidy = ploidy;
    if (!block.likelihoods.empty()) block.likelihoods.erase(block.likelihoods.begin() + 1);
  });
  return true;
}

}  // namespace plait::joint
