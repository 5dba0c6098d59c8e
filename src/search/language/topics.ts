export const TOPICS = `
weather > rain
`;
