$schema: "https://json-schema.org/draft/2020-12/schema"
type: object
properties:
  reference: { type: string, description: The FASTA file that the reads were aligned to. }
  samples: { type: string, default: config/samples.tsv, description: The sample sheet. }
  regions: { type: string, description: "A file of regions to call, to genotype together and to evaluate." }
  device: { enum: [gpu, cpu], default: gpu }
  shards: { type: integer, minimum: 1, default: 1, description: Jobs for each sample on CPUs. }
  threads: { type: integer, minimum: 1, default: 16 }
  options: { type: string, default: "", description: More options of plait call. }
  joint: { type: boolean, default: true, description: Whether to genotype two or more samples together. }
  ped: { type: string, description: A pedigree for the joint step. }
  joint_shards: { type: integer, minimum: 1, default: 1, description: Jobs of the joint step. }
  joint_options: { type: string, default: "", description: More options of plait joint. }
  plait: { type: string, default: plait, description: The program. }
required: [reference]
additionalProperties: false
