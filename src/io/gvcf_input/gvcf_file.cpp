#include "src/io/gvcf_input/gvcf_file.hpp"

#include <spdlog/spdlog.h>

#include <map>
#include <set>

#include "src/io/files/path_checks.hpp"
#include "src/io/gvcf_input/gvcf_values.hpp"
#include "src/io/hts/handles.hpp"
#include "src/io/vcf/header.hpp"
#include "src/io/vcf/header_fields.hpp"
#include "src/io/vcf/reader.hpp"
#include "src/io/vcf/writer.hpp"

namespace plait::gvcf_input {
namespace {

bool has_line(const vcf::VcfReader& reader, std::string_view start) {
  return std::ranges::any_of(reader.meta_lines(), [&](const std::string& line) { return line.starts_with(start); });
}

std::vector<Contig> contigs_of(const vcf::VcfReader& reader) {
  std::vector<Contig> contigs;
  for (const std::string& line : reader.meta_lines()) {
    const auto fields = line.starts_with("##contig=") ? vcf::HeaderFields::of(line) : std::nullopt;
    const int length = fields ? text::number_in<int>(fields->find("length").value_or("")).value_or(0) : 0;
    if (fields && length > 0) contigs.push_back({std::string(fields->find("ID").value_or("")), length});
  }
  return contigs;
}

/// Tells a gVCF from a plain VCF by its first records, since GenotypeGVCFs' output keeps a gVCF's header.
class GvcfCheck {
 public:
  GvcfCheck(vcf::VcfReader& reader, const std::string& path) : reader_(&reader), path_(&path) {}

  /// Throws once it is clear that the file is no gVCF.
  std::optional<vcf::RecordView> next() {
    constexpr int kMostRecordsWithoutNonRef = 1000;
    const std::optional<vcf::RecordView> record = reader_->next(true);
    is_gvcf_ = is_gvcf_ || (record ? has_non_ref(*record) : records_ == 0 && has_line(*reader_, "##INFO=<ID=END"));
    if (is_gvcf_ || (record && ++records_ < kMostRecordsWithoutNonRef)) return record;
    throw Error(Fault::kInput, *path_, "this is a plain VCF and not a gVCF: its records have no <NON_REF> or <*>",
                "Give a gVCF, as from plait call --gvcf, HaplotypeCaller -ERC GVCF or DeepVariant's --output_gvcf");
  }
  [[nodiscard]] bool has_passed() const { return is_gvcf_; }

 private:
  vcf::VcfReader* reader_;
  const std::string* path_;
  int records_ = 0;
  bool is_gvcf_ = false;
};

/// Copies the records to a bgzipped file with an index.
void copy_records(vcf::VcfReader& reader, GvcfCheck& check, const std::string& path) {
  constexpr std::size_t kBatchBytes = 1 << 20;
  vcf::VcfWriter writer(path);
  writer.start(vcf::kVcfHeaderStart + vcf::column_titles({}), std::array{Contig{"", std::numeric_limits<int>::max()}});
  vcf::VcfPacker packer(writer.encoding());
  std::set<std::string> seen;
  std::string contig;
  for (int last = 0; const std::optional<vcf::RecordView> record = check.next();) {
    if (record->contig != contig) last = seen.emplace(contig = record->contig).second ? 0 : record->range.begin + 1;
    if (record->range.begin < std::exchange(last, record->range.begin))
      throw Error(Fault::kInput, reader.place(), "the records are not sorted", "Sort them with bcftools sort");
    packer.copy(*record);
    if (packer.size() > kBatchBytes) writer.write(packer.take());
  }
  writer.write(packer.take());
  writer.close();
  writer.commit();
}

[[noreturn]] void refuse_length(const std::string& path, const Contig& contig, const std::string& other, int length) {
  throw Error(Fault::kInput, path,
              fmt::format("it is of another reference: its {} has {} bases, where that of {} has {}", contig.name,
                          contig.length, other, length),
              "Join only gVCFs that were called against one reference, and give that one");
}

}  // namespace

GvcfFiles::GvcfFiles(std::span<const ListedGvcf> listed, const ForEachFile& for_each)
    : files_(listed.size()), indexes_(listed.size()) {
  const hts::Silence silence;
  for_each(size_of(listed), [&](int index) { open(listed[index], index); });
  std::ranges::sort(dictionaries_, {}, [&](const Dictionary& one) { return files_[one.file].samples[0]; });
  const auto is_copied = [](const GvcfFile& file) { return file.bgzf_path != file.path; };
  if (const auto copied = std::ranges::find_if(files_, is_copied); copied != files_.end()) {
    spdlog::info(
        "{} of the gVCFs, such as {}, had to be copied to $TMPDIR; local files with bgzip and tabix are read in place",
        std::ranges::count_if(files_, is_copied), copied->path);
  }
}

void GvcfFiles::open(const ListedGvcf& listed, int index) {
  vcf::VcfReader reader(listed.path);
  GvcfFile& file = files_[index] = {listed.path, listed.path, reader.samples()};
  if (file.samples.empty())
    throw Error(Fault::kInput, file.path, "it has no sample", "Give a gVCF with its samples' columns");
  if (!listed.sample.empty() && file.samples.size() > 1) {
    throw Error(Fault::kInput, file.path, "the map gives it one name, but it has several samples",
                "Give it without a name");
  }
  if (!listed.sample.empty()) file.samples = {vcf::one_line(listed.sample)};
  file.has_own_calls =
      file.samples.size() == 1 && (has_line(reader, "##source=plait") || has_line(reader, "##FILTER=<ID=RefCall"));
  note_contigs(contigs_of(reader), index);

  const bool is_in_place =
      !files::is_url(file.path) && reader.text() != nullptr && reader.text()->is_bgzf() && reader.text()->can_seek();
  GvcfCheck check(reader, file.path);
  const std::vector<std::string> beside = files::index_names(file.path, {".tbi", ".csi"});
  indexes_[index] = listed.index;
  if (is_in_place && reader.is_verbatim() && (!listed.index.empty() || std::ranges::any_of(beside, files::exists))) {
    while (!check.has_passed()) check.next();
    return;
  }

  std::unique_lock lock(mutex_);
  file.bgzf_path = scratch_.file(std::to_string(index) + ".vcf.gz");
  indexes_[index] = scratch_.file(std::to_string(index) + ".vcf.gz.csi");
  lock.unlock();
  copy_records(reader, check, file.bgzf_path);
}

void GvcfFiles::note_contigs(std::vector<Contig> contigs, int file) {
  const std::scoped_lock lock(mutex_);
  for (Dictionary& known : dictionaries_) {
    const auto same = [](const Contig& a, const Contig& b) { return a.length == b.length && a.name == b.name; };
    if (!std::ranges::equal(known.contigs, contigs, same)) continue;
    if (files_[file].samples[0] < files_[known.file].samples[0]) known.file = file;
    return;
  }
  dictionaries_.push_back({std::move(contigs), file});
}

std::vector<Contig> GvcfFiles::contigs() const {
  std::vector<Contig> all;
  std::map<std::string, std::pair<int, int>> lengths_and_files;
  for (const Dictionary& dictionary : dictionaries_) {
    for (const Contig& contig : dictionary.contigs) {
      const auto [known, is_new] = lengths_and_files.try_emplace(contig.name, contig.length, dictionary.file);
      const auto [length, file] = known->second;
      if (length != contig.length) refuse_length(files_[dictionary.file].path, contig, files_[file].path, length);
      if (is_new) all.push_back(contig);
    }
  }
  return all;
}

void GvcfFiles::require_same_lengths(std::span<const Contig> contigs, const std::string& source) const {
  std::map<std::string_view, int> lengths;
  for (const Contig& contig : contigs) lengths[contig.name] = contig.length;
  for (const Dictionary& dictionary : dictionaries_) {
    for (const Contig& contig : dictionary.contigs) {
      if (const auto known = lengths.find(contig.name); known != lengths.end() && known->second != contig.length)
        refuse_length(files_[dictionary.file].path, contig, source, known->second);
    }
  }
}

void GvcfFiles::each_index(const ForEachFile& for_each,
                           const std::function<void(int, const vcf::TabixLookup&)>& visit) const {
  const hts::Silence silence;
  for_each(size_of(files_), [&](int file) {
    const std::optional<vcf::TabixLookup> index = vcf::TabixLookup::load(files_[file].bgzf_path, indexes_[file]);
    if (!index)
      throw Error(Fault::kInput, files_[file].path, "its index cannot be read",
                  "Make it again with tabix, or delete it");
    visit(file, *index);
  });
}

}  // namespace plait::gvcf_input
