"""The cache's tables. Everything in them can be made again from git."""

from curator.recall import fulltext, rules

SCHEMA = (
    """
-- `commit` is the stamp: the commit that all other rows describe.
CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

-- `have` is the blob in the stamped commit's tree, `want` the blob that the records call for.
CREATE TABLE files (path TEXT PRIMARY KEY, have TEXT, want TEXT) WITHOUT ROWID;
CREATE INDEX files_astray ON files (path) WHERE have IS NOT want;

CREATE TABLE records (
    id TEXT PRIMARY KEY, path TEXT, blob TEXT, at TEXT, actor TEXT, host TEXT, action TEXT
) WITHOUT ROWID;

-- One change of one record. `source` is the record that holds it: another one after a redaction.
CREATE TABLE entries (
    subject TEXT, record TEXT, source TEXT, at TEXT, outcome TEXT, data TEXT,
    UNIQUE (subject, record, source)
);
CREATE INDEX entries_by_source ON entries (source);
CREATE INDEX entries_by_record ON entries (record);
CREATE INDEX entries_by_time ON entries (at);

-- Subjects that must be folded together, stored in both directions.
CREATE TABLE links (one TEXT, other TEXT, PRIMARY KEY (one, other)) WITHOUT ROWID;

-- `state` is pending, promoted, rejected, corrected or redacted.
CREATE TABLE submissions (
    id TEXT PRIMARY KEY, name TEXT, blob TEXT, path TEXT, state TEXT, submitted_at TEXT, actor TEXT,
    host TEXT, project TEXT, origin TEXT, source_file TEXT, digest TEXT
) WITHOUT ROWID;
CREATE INDEX submissions_by_state ON submissions (state, submitted_at);
CREATE INDEX submissions_by_digest ON submissions (digest);

-- `data` is the Claim as JSON, secrets masked; `line` is its line in the index, the same on all machines.
CREATE TABLE claims (
    number INTEGER PRIMARY KEY, id TEXT UNIQUE, current INTEGER, state TEXT, kind TEXT, tier INTEGER,
    audience TEXT, project TEXT, topic TEXT, key TEXT, wording TEXT, submission TEXT, created_at TEXT,
    contested INTEGER, masked INTEGER, line TEXT, data TEXT
);
CREATE INDEX claims_by_topic ON claims (audience, topic, id) WHERE current;
CREATE INDEX claims_by_tier ON claims (tier, audience, kind, id) WHERE current;
CREATE INDEX claims_by_key ON claims (audience, key) WHERE current AND key != '';
CREATE INDEX claims_by_wording ON claims (wording);
CREATE INDEX claims_by_submission ON claims (submission);
CREATE INDEX claims_contested ON claims (id) WHERE contested;
CREATE INDEX claims_masked ON claims (id) WHERE masked;

-- Running totals of current claims, so that no write has to count them.
CREATE TABLE topics (
    audience TEXT, topic TEXT, claims INTEGER, unconfirmed INTEGER, bytes INTEGER, digest INTEGER,
    pages INTEGER, PRIMARY KEY (audience, topic)
) WITHOUT ROWID;

-- The folded value of each role, alias, overruled finding and dismissed suggestion.
CREATE TABLE registers (
    kind TEXT, name TEXT, value TEXT, rivals TEXT, PRIMARY KEY (kind, name)
) WITHOUT ROWID;
"""
    + fulltext.SCHEMA
    + rules.SCHEMA
)
