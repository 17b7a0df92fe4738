#include "src/commands/joint/job.hpp"
#include "src/options/command_line.hpp"

namespace plait::joint {

void add_joint_command(CLI::App& app, const std::string& command_line) {
  const auto request = std::make_shared<JointRequest>();
  request->command_line = command_line;
  CLI::App& joint = *app.add_subcommand("joint", "Genotype the gVCFs of a cohort or a family together");
  joint
      .add_option("-R,--reference", request->reference,
                  "FASTA. Without it, REF is not checked and indels' priors ignore repeats")
      ->type_name("FILE");
  joint
      .add_option("-V,--variant", request->gvcfs,
                  "A gVCF of plait, GATK or DeepVariant, a .list of them, or a sample-name map; may be repeated")
      ->type_name("FILE")
      ->allow_extra_args(false)
      ->required();
  joint
      .add_option("-L,--intervals", request->regions,
                  "Write only the records that start in these, as for call; may be repeated")
      ->type_name("REGION|FILE")
      ->allow_extra_args(false);
  joint
      .add_option_function<std::string>(
          "--qc", [request](const std::string& prefix) { request->options.emplace_back("qc", prefix); },
          "Write a page and MultiQC data on the samples, their kinship and Mendelian errors")
      ->type_name("PREFIX");
  joint
      .add_flag_callback(
          "--local-alleles", [request] { request->options.emplace_back("local-alleles", "true"); },
          "Write VCF 4.5's LAA, LAD and LPL in place of AD and PL")
      ->group("Records");
  for (const options::RunOption& option : shared_options()) options::add_run_option(joint, option, request->options);
  joint.footer(
      "Example:\n  plait joint -R ref.fa -V child.g.vcf.gz -V father.g.vcf.gz -V mother.g.vcf.gz --ped trio.ped -O "
      "trio.vcf.gz");
  joint.callback([request] { run_joint(options_of(*request)); });
}

}  // namespace plait::joint
