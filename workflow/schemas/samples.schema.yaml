$schema: "https://json-schema.org/draft/2020-12/schema"
type: object
properties:
  sample: { type: string, pattern: "^[A-Za-z0-9][A-Za-z0-9._+-]*$", description: The reads' SM. }
  reads: { type: string, description: "BAM or CRAM files, between commas." }
  sex: { enum: [male, female, auto] }
  truth: { type: string, description: A VCF to compare the calls with. }
  confident: { type: string, description: Its confident regions. }
required: [sample, reads]
additionalProperties: false
