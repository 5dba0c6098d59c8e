export const SYNONYMS = `
delete remove 删除
`;
