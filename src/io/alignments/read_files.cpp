#include "src/io/alignments/read_files.hpp"

#include <spdlog/fmt/fmt.h>

#include <filesystem>
#include <limits>

#include "plait/error.hpp"
#include "src/io/files/path_checks.hpp"

namespace plait::alignments {

ReadFiles::ReadFiles(std::span<const std::string> paths, std::span<const std::string> indexes,
                     const std::string& sample, const HeaderCheck& check, const FileScanner& scanner,
                     const PlatformFinder& find_platforms) {
  if (!indexes.empty() && indexes.size() != paths.size()) {
    throw Error(Fault::kUsage, "--read-index", "there are not as many as files of reads",
                "Give one for each, in their order");
  }
  if (std::ranges::any_of(sample, [](unsigned char c) { return c < ' '; }))
    throw Error(Fault::kUsage, "--sample-name", "it has a tab or a line break",
                "Give a name that a VCF column can have");
  std::set<std::filesystem::path> distinct_paths;
  for (const std::string& path : paths) {
    if (std::error_code ignored; !distinct_paths.insert(std::filesystem::weakly_canonical(path, ignored)).second)
      throw Error(Fault::kUsage, path, "it is given twice", "Give each file once");
    open(path, indexes.empty() ? "" : indexes[sources_.size()], sample, check, scanner);
  }
  std::map<LibraryName, Platform> libraries = split_libraries(find_platforms);
  std::erase_if(libraries, [&](const auto& library) { return !sample.empty() && library.first.sample != sample; });
  if (sample.empty()) require_distinct_unnamed_samples();
  if (libraries.empty()) {
    throw Error(Fault::kUsage, name(), "no read group has the sample '" + sample + "'",
                "Give an SM of the header, such as '" + file(0).libraries().front().sample + "'");
  }
  if (libraries.size() > std::numeric_limits<u16>::max())
    throw Error(Fault::kInput, name(), "there are more than 65,535 libraries", "Call fewer together");
  for (const auto& [library, platform] : libraries) {
    libraries_.push_back(library);
    platforms_.push_back(platform);
    has_long_reads_ = has_long_reads_ || platform != Platform::kShort;
    if (samples_.empty() || samples_.back() != library.sample) samples_.push_back(library.sample);
  }
  for (Source& source : sources_) assign_read_groups(source);
  name_read_groups();
}

std::map<LibraryName, Platform> ReadFiles::split_libraries(const PlatformFinder& find_platforms) {
  const auto library_of = [](const AlignmentFile& file, const std::string& group) {
    return file.read_groups().empty() ? file.libraries().front() : file.read_groups().at(group);
  };
  std::vector<GroupPlatforms> by_file;
  std::map<LibraryName, std::set<Platform>> kinds;
  for (const Source& source : sources_) {
    by_file.push_back(find_platforms ? find_platforms(*source.file) : GroupPlatforms());
    for (const auto& [group, platform] : by_file.back()) kinds[library_of(*source.file, group)].insert(platform);
  }
  std::map<LibraryName, Platform> libraries;
  for (std::size_t index = 0; index < sources_.size(); ++index) {
    AlignmentFile& file = *sources_[index].file;
    for (const auto& [group, platform] : by_file[index]) {
      if (platform == Platform::kShort) continue;
      if (const LibraryName name = library_of(file, group); kinds[name].size() > 1)
        file.name_library(group, fmt::format("{}{}{}", name.library, name.library.empty() ? "" : " ",
                                             kPlatformNames[static_cast<int>(platform)]));
      libraries[library_of(file, group)] = platform;
    }
    for (const LibraryName& name : file.libraries()) libraries.try_emplace(name, Platform::kShort);
  }
  return libraries;
}

void ReadFiles::name_read_groups() {
  std::map<std::string_view, int> uses;
  for (const Source& source : sources_) {
    for (const auto& [id, origin] : source.by_group) ++uses[id];
  }
  for (Source& source : sources_) {
    const std::string& path = source.file->path();
    const std::string file_name = files::is_url(path) ? path.substr(0, path.find('?')) : path;
    const auto add = [&](const std::string& id, std::string name) {
      source.group_indices[id] = size_of(group_names_);
      group_names_.push_back(std::move(name));
    };
    for (const auto& [id, origin] : source.by_group)
      add(id, uses[id] > 1 ? fmt::format("{} of {}", id, file_name) : id);
    if (source.file->read_groups().empty()) add("", file_name);
  }
}

int ReadFiles::group_of(int file, std::string_view read_group) const {
  const auto& indices = sources_[file].group_indices;
  const auto found = indices.size() == 1 ? indices.begin() : indices.find(read_group);
  return found == indices.end() ? -1 : found->second;
}

void ReadFiles::assign_read_groups(Source& source) const {
  for (const auto& [group, library] : source.file->read_groups()) {
    if (std::ranges::binary_search(libraries_, library)) {
      source.by_group[group] = origin_of(library);
    } else {
      source.left_out.insert(group);
    }
  }
  const std::span<const LibraryName> in_file = source.file->libraries();
  if (in_file.front().sample == in_file.back().sample && source.left_out.empty())
    source.fallback = origin_of(in_file.front());
}

void ReadFiles::open(const std::string& path, const std::string& index, const std::string& sample,
                     const HeaderCheck& check, const FileScanner& scanner) {
  const auto check_header = [&](const std::string& name, std::span<const Contig> contigs) {
    if (!sources_.empty()) require_same_contigs(name, contigs);
    if (sources_.empty() && check) check(name, contigs);
  };
  auto opened = std::make_unique<AlignmentFile>(path, index, check_header, scanner);
  AlignmentFile& added = *(sources_.emplace_back().file = std::move(opened));
  if (!sample.empty() && added.read_groups().empty()) added.name_sample(sample);
}

// A sample name that comes from a file name is no reason to merge files: many are called sorted.bam.
void ReadFiles::require_distinct_unnamed_samples() const {
  std::map<std::string_view, const AlignmentFile*> first_files;
  for (const Source& source : sources_) {
    for (const LibraryName& library : source.file->libraries()) {
      const AlignmentFile* first = first_files.emplace(library.sample, source.file.get()).first->second;
      if (first == source.file.get() || (!first->read_groups().empty() && !source.file->read_groups().empty()))
        continue;
      throw Error(Fault::kInput, source.file->path(),
                  "it and " + first->path() + " would both be the sample '" + library.sample +
                      "', since a file without SM is named after the file",
                  "If they are one sample, name it with --sample-name. If not, give each an SM with samtools "
                  "addreplacerg, or rename one");
    }
  }
}

void ReadFiles::require_same_contigs(const std::string& path, std::span<const Contig> others) const {
  const auto same = [](const Contig& a, const Contig& b) { return a.name == b.name && a.length == b.length; };
  const auto [first, second] = std::ranges::mismatch(contigs(), others, same);
  if (first == contigs().end() && second == others.end()) return;
  const auto describe = [](auto contig, std::span<const Contig> all) {
    return contig == all.end() ? "no more contigs"
                               : contig->name + " with " + std::to_string(contig->length) + " bases";
  };
  throw Error(
      Fault::kInput, path,
      "its header has " + describe(second, others) + " where " + file(0).path() + " has " + describe(first, contigs()),
      "Give reads that were aligned to one reference");
}

ReadFiles::Origin ReadFiles::origin_of(const LibraryName& name) const {
  return {static_cast<u16>(std::ranges::lower_bound(samples_, name.sample) - samples_.begin()),
          static_cast<u16>(std::ranges::lower_bound(libraries_, name) - libraries_.begin())};
}

std::optional<ReadFiles::Origin> ReadFiles::origin_of(int file, std::string_view read_group) const {
  const Source& source = sources_[file];
  const auto found = source.by_group.find(read_group);
  return found == source.by_group.end() ? source.fallback : found->second;
}

u64 ReadFiles::bytes(Interval interval) const {
  u64 sum = 0;
  for (const Source& source : sources_) sum += source.file->bytes(interval);
  return sum;
}

}  // namespace plait::alignments
