export interface Secret {
  /** Such as `GitHub token`. */
  kind: string;
  value: string;
  index: number;
  line: number;
}

/** Formats that say what they are. Where a pattern has a group, that is the secret. */
const FORMATS: Record<string, RegExp> = {
  "private key":
    /-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----(?:[\s\\]|[\w-]{1,20}: [\w,. -]{1,60}$){0,20}([\w+/=]{20,})/dgm,
  "AWS access key": /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/dg,
  "GitHub token": /\b(?:gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{40,})/dg,
  "GitLab token": /\bgl(?:pat|rt|dt|ptt)-[\w-]{20,}/dg,
  "API key": /\bsk-(?:(?:ant|proj|or|svcacct|admin)-[\w-]{20,}|[A-Za-z0-9]{20,})/dg,
  "Slack token": /\b(?:xox[abeprs]|xapp)-\d[\w-]{15,}/dg,
  "Slack webhook": /hooks\.slack\.com\/services\/T\w{5,15}\/B\w{5,15}\/(\w{20,})/dg,
  "Google key": /\b(?:AIza[\w-]{35}|GOCSPX-[\w-]{24,}|ya29\.[\w-]{40,})/dg,
  "Stripe key": /\b(?:[sr]k_live|whsec)_[A-Za-z0-9]{20,}/dg,
  "npm token": /\bnpm_[A-Za-z0-9]{36,}/dg,
  "PyPI token": /\bpypi-AgE[\w-]{50,}/dg,
  "SendGrid key": /\bSG\.[\w-]{22}\.[\w-]{43}/dg,
  "Alibaba Cloud key": /\bLTAI[A-Za-z0-9]{12,24}\b/dg,
  "Tencent Cloud key": /\bAKID[A-Za-z0-9]{32}\b/dg,
  "service token":
    /\b(?:(?:hf|ntn|lin_api|dop_v1|shp(?:at|pa|ca|ss)|gsk|sbp|glc|glsa|vc[piark]|r8)_|(?:xai|pplx|tvly|tvly-dev)-)[A-Za-z0-9]{30,}/dg,
  "access token": /\b(?:dckr_pat_[\w-]{27}|figd_[\w-]{40,}|hv[sbr]\.[\w-]{90,}|ops_eyJ[\w+/=]{100,}|dapi[a-f\d]{32})/dg,
  "age key": /\bAGE-SECRET-KEY-1[A-Z0-9]{58}/dg,
  "JSON web token": /(?<![\w-])eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{20,}/dg,
};

/** Values that are secret by where they stand, unless they are plainly words or code. */
const PLACES: Record<string, RegExp> = {
  "password in a URL": /:\/\/[^\s:/@"'`]{0,100}:([^\s/@"'`]{4,200})@[\w[]/dg,
  "bearer token": /\b(?:Bearer|Authorization["']?: ?["']?Basic) +([\w.~+/=-]{20,})/dg,
  "password or key":
    /(?:pass(?:word|wd|phrase)|_pass|pwd|secret|(?<!\.svg\?)token|(?:api|access|account|secret|private)[_ -]?key|密码|密钥|口令|令牌)(?:["'`]|\*\*)?(?: {0,3}[:=：](?:\*\*)?|[是为][:：]?| is:?|(?<=--[\w-]{3,30}) ) {0,3}["'`“「]?([\w+/=!@#$%^&*~.-]{8,200})(?![\w([])/dgi,
};

const PLACEHOLDER =
  /^[$%]|[<>{}[\]]|\.\.\.|(.)\1{3}|your|example|sample|dummy|placeholder|change_?me|redacted|(?:my|test|fake)[_-]?(?:pass|secret|token|key)/i;

/** Whether a value is a stand-in for a secret, such as `${KEY}`, `<token>` or `xxxx`. */
export function isPlaceholder(value: string): boolean {
  return PLACEHOLDER.test(value);
}

function isCredential(kind: string, value: string): boolean {
  if (isPlaceholder(value)) return false;
  if (kind === "password in a URL")
    return !/^(?:\w*pass\w*|pwd|secret|token|postgres|root|guest|admin|test|user|x-oauth-basic)$/i.test(value);
  const codeOrPath =
    /^[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+$|^[a-z_]\w*(?:\.[a-z_]\w*)+$|^[~.]*\/|^[a-z]+(?:[_-][a-z]+)*[_-]v?\d{1,3}\.?$/;
  // As in "the token is base64-encoded".
  const term =
    /^(?:(?:base|sha|aes|rsa|utf|[her]s|oauth|argon|pbkdf|ed)-?\d{1,5}(?:id|url)?|\d{1,4}(?=-))(?:-[a-z]{3,12}){0,3}\.?$/i;
  return /\d/.test(value) && /[a-z].*[a-z]/i.test(value) && !codeOrPath.test(value) && !term.test(value);
}

/** The secrets in a text, in order. */
export function findSecrets(text: string): Secret[] {
  const found = new Map<number, Omit<Secret, "line">>();
  for (const [kind, pattern] of Object.entries({ ...FORMATS, ...PLACES })) {
    for (const match of text.matchAll(pattern)) {
      const value = match[1] ?? match[0];
      const index = match.indices?.at(-1)?.[0] ?? match.index;
      const real = kind in FORMATS ? !/[xX0]{8}|your/.test(value) : isCredential(kind, value);
      if (real && !found.has(index)) found.set(index, { kind, value, index });
    }
  }
  let line = 1;
  let lineEnd = text.indexOf("\n");
  return [...found.values()]
    .sort((a, b) => a.index - b.index)
    .map((secret) => {
      for (; lineEnd >= 0 && lineEnd < secret.index; line++) lineEnd = text.indexOf("\n", lineEnd + 1);
      return { ...secret, line };
    });
}
