export interface Section {
  title: string;
  lines: string[];
  /** What a slice that starts inside the section opens with, such as a table's header. */
  resume?: string;
}

/** Packs sections into slices of about `size` characters. Only one that is too long is split, and between lines. */
export function slice(sections: Section[], size: number) {
  const slices: string[] = [];
  let current = "";
  const close = (opening: string) => {
    slices.push(current);
    current = opening;
  };
  const places = sections.map(({ title, lines, resume = `${title} (continued)\n` }) => {
    const length = lines.reduce((sum, line) => sum + line.length + 1, 0);
    if (current && current.length + length > size) close("");
    const first = slices.length + 1;
    for (const line of lines) {
      if (line && current.length > resume.length + 1 && current.length + line.length > size) close(`${resume}\n`);
      current += `${line}\n`;
    }
    if (!current.endsWith("\n\n")) current += "\n";
    return { title, first, last: slices.length + 1 };
  });
  close("");
  return { slices, places };
}

export function tableRow(cells: string[]): string {
  return `| ${cells.map((cell) => cell.replaceAll("|", "\\|").replace(/\r?\n/g, "<br>")).join(" | ")} |`;
}

/** The first row is the header. */
export function tableLines([header = [], ...rows]: string[][]): string[] {
  return [header, header.map(() => "---"), ...rows].map(tableRow);
}
