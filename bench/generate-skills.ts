import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export interface GeneratedSkill {
  name: string;
  description: string;
  field: string;
  /** By path in the skill's folder, SKILL.md included. */
  files: Record<string, string>;
}

const FIELDS: Record<string, string> = {
  database: "postgres mysql sqlite redis index query migration schema replica backup vacuum transaction lock partition",
  frontend: "react vue svelte component layout accessibility form routing animation bundle stylesheet hydration theme",
  security: "audit vulnerability threat token oauth encryption certificate firewall exploit hardening sandbox password",
  cloud: "kubernetes terraform helm cluster ingress container autoscaling bucket lambda network quota region rollout",
  testing: "unit integration snapshot fixture mock coverage flaky browser fuzzing benchmark regression assertion load",
  data: "pandas spark pipeline warehouse notebook dataset chart forecast outlier cohort sampling parquet dashboard",
  marketing: "campaign newsletter keyword landing funnel audience headline brand advert conversion pricing launch",
  documents: "pdf spreadsheet slides contract invoice template citation outline translation report letter table",
  media: "audio video subtitle podcast thumbnail image palette transcript codec loudness storyboard caption photo",
  mobile: "android ios swift kotlin flutter notification signing store gesture widget offline battery crash",
  finance: "ledger budget payroll tax portfolio valuation expense reconciliation currency refund subscription risk",
  science: "protein genome molecule spectrum simulation microscopy trial statistics orbit seismic climate assay",
};
const VERBS = "review debug design migrate optimise monitor generate convert validate document plan compare".split(" ");
const FILLER = `check the result before you go on, and keep each change small enough to explain. read the existing files
  first, then write down what must stay the same. when a step fails, report the exact error and stop. prefer the
  project's own tools and conventions, and ask the user about anything that cannot be undone`.split(/\s+/);
const SYLLABLES = "ba ko zen li mar tu vex dor ny qua sil fen ra pol gri mo tal wis hu jet cro nim sa vor".split(" ");
const CHINESE = "数据库 迁移 索引 部署 监控 报表 字幕 合同 发票 测试 安全 审计 图表 翻译 预算 备份".split(" ");

/** Mulberry32, so that every run makes the same library. */
export function randomFrom(seed: number): () => number {
  let state = seed;
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

/**
 * Skills shaped like public collections: about 40 tokens of name and description, 4 kB of body, two in five from one
 * sentence template, one in fifty in Chinese or with a folded description, a quarter with a script and a reference.
 */
export function generateSkills(amount: number, seed = 1): GeneratedSkill[] {
  const random = randomFrom(seed);
  const pick = (list: string[], skew = 1) => list[Math.floor(random() ** skew * list.length)] ?? "";
  const coin = () => Array.from({ length: 2 + Math.floor(random() * 3) }, () => pick(SYLLABLES)).join("");
  const names = new Set<string>();
  return Array.from({ length: amount }, (_, at) => {
    const field = pick(Object.keys(FIELDS), 1.5);
    const topics = (FIELDS[field] ?? "").split(" ");
    const topic = () => pick(topics, 1.6);
    const [product, main, verb] = [coin(), topic(), pick(VERBS)];
    const isTemplated = at % 5 < 2;
    const wanted = isTemplated ? `${product}-automation` : `${main}-${product}-${verb}`;
    const name = names.has(wanted) ? `${wanted}-${at}` : wanted;
    names.add(name);
    const description = isTemplated
      ? `Automate ${product} tasks through its connector. Use when the user mentions ${product}, and look up the current tool schemas first.`
      : at % 50 === 2
        ? `用 ${product} 处理${pick(CHINESE)}、${pick(CHINESE)}和${pick(CHINESE)}。当用户需要${pick(CHINESE)}时使用。`
        : `Helps ${verb} ${main} ${topic()} with ${product}, covering ${topic()}, ${topic()} and ${coin()}. Use when the user wants to ${pick(VERBS)} a ${topic()} or asks about ${field} ${topic()}.`;
    const word = () => (random() < 0.2 ? topic() : random() < 0.03 ? product : pick(FILLER));
    const paragraph = () => `${Array.from({ length: 30 + Math.floor(random() * 60) }, word).join(" ")}.`;
    const section = () =>
      `## ${pick(VERBS)} the ${topic()}\n\n${paragraph()}\n\n\`\`\`sh\n${product} ${pick(VERBS)} --${topic()} ./out\n\`\`\`\n\n- ${paragraph()}\n`;
    const hasFiles = at % 4 === 3;
    const body = [
      `# ${name}\n`,
      ...Array.from({ length: 2 + Math.floor(random() * 7) }, section),
      ...(hasFiles ? ["Run `scripts/check.sh`, then see [the reference](references/details.md).\n"] : []),
    ];
    const value = at % 50 === 3 ? `>\n  ${description}` : description;
    const files: Record<string, string> = {
      "SKILL.md": `---\nname: ${name}\ndescription: ${value}\n---\n\n${body.join("\n")}`,
    };
    if (hasFiles) {
      files["scripts/check.sh"] = `#!/bin/sh\necho "checking ${main}"\n`;
      files["references/details.md"] = `# Details\n\n${section()}\n${section()}`;
    }
    return { name, description, field, files };
  });
}

/** Writes `amount` skills as `<folder>/<name>/…`. For a lazy plugin, give `<nest>/plugins/<plugin>/skills`. */
export function writeSkills(folder: string, amount: number, seed = 1): GeneratedSkill[] {
  const skills = generateSkills(amount, seed);
  for (const { name, files } of skills) {
    for (const [path, text] of Object.entries(files)) {
      const file = join(folder, name, path);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, text, { mode: path.endsWith(".sh") ? 0o755 : 0o644 });
    }
  }
  return skills;
}
