"""Fake tokens are built by concatenation, so that no scanner sees a literal one."""

import subprocess
import sys

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from gitmem.base.errors import GitmemError, GitmemWarning
from gitmem.base.event import Event, from_line, to_line
from gitmem.privacy.redact import Redactor

REDACTOR = Redactor()
GITHUB = "ghp" + "_" + "a" * 36
BEGIN, END = (f"-----{word} RSA PRIVATE" + " KEY-----" for word in ("BEGIN", "END"))
LINE = "MIIEow+/" * 8
RANDOM = "q7Zr" * 6


@pytest.mark.parametrize(
    ("rule", "prefix", "rest"),
    [
        ("github-token", "ghp", "_" + "a" * 36),
        ("github-token", "github", "_pat_" + "A" * 22 + "_" + "b" * 59),
        ("gitlab-token", "glpat", "-" + "x" * 20),
        ("aws-key", "AKIA", "A" * 16),
        ("slack-token", "xoxb", "-1111111111-" + "a" * 24),
        ("anthropic-key", "sk-ant", "-api03-" + "a" * 90),
        ("openai-key", "sk-proj", "-" + "a_b-" * 20),
        ("api-key", "sk", "-" + "a" * 48),
        ("google-key", "AIza", "a" * 35),
        ("google-key", "ya29", "." + "a" * 60),
        ("stripe-key", "sk_live", "_" + "0" * 24),
        ("npm-token", "npm", "_" + "a" * 36),
        ("pypi-token", "pypi", "-AgEIcHlwaS5vcmc" + "a" * 60),
        ("huggingface-token", "hf", "_" + "a" * 34),
        ("sendgrid-key", "SG", "." + "a" * 22 + "." + "b" * 43),
        ("api-key", "gsk", "_" + "a" * 52),
        ("jwt", "eyJ", "hbGciOiJIUzI1NiJ9." + "eyJ" + "zdWIiOiIxIn0.c2ln-_"),
    ],
)
@pytest.mark.parametrize(
    "around", ["{}", "use {}.", "토큰{}을", "a\\n{}", "\x1b[32m{}", "X_KEY={}"]
)
def test_provider_tokens_at_any_entropy(rule, prefix, rest, around):
    assert REDACTOR.text(around.format(prefix + rest)) == around.format(f"[REDACTED:{rule}]")


@pytest.mark.parametrize(
    "marked",
    [
        "export DB_PASSWORD=«changeme» && run",
        "PGPASSWORD=«secret» psql",
        "GITHUB_TOKEN=«abc» make",
        "DB_PASS=«it's#odd»",
        "SECRET_KEY_BASE=«" + "f0" * 300 + "»",
        f"STRIPE_KEY=«{RANDOM}»",
        "password=«letmein»",
        "password=«my.pass1»",
        "user=a&password=«letmein»&next=b",
        "Server=db;Pwd=«letmein»;User=a",
        "run --password «hunter2» --verbose",
        "run --api-key=«letmein» now",
        f"run --token «{RANDOM}» now",
        "mysql -u root -p«letmein» shop",
        "sshpass -p '«let me in»' ssh example.com",
        "docker login -u a -p «letmein» example.com",
        "ENV DB_PASSWORD «letmein1»",
        '{"password": "«a \\"b\\" c»", "user": "a"}',
        '{\\"api_key\\": \\"«letmein»\\"}',
        f'{{"token":"«{RANDOM}»"}}',
        '{"password": "«cut off»',
        "db:\r\n  password: «changeme»\r\n  user: a",
        "db:\n  password: «correct-horse-battery» # old",
        "db:\n  password: «correct horse battery staple»\n  user: a",
        "db:\n  password: «super_secret_value»\n  user: a",
        "password: |\n  «one\n  two»\nuser: a",
        "- name: DB_PASSWORD\n  value: «changeme»",
        f"aws_secret_access_key = «{RANDOM}/K+b»",
        "client_secret = '«let me in»'",
        'key = 1\nprivate_key = """«one\ntwo»"""',
        'const apiKey: string = "«letmein»";',
        'password := "«letmein»"',
        "'password' => '«letmein»',",
        'os.environ["API_TOKEN"] = "«letmein»"',
        'connect(password="«letmein»")',
        "<password>«letmein»</password>",
        "my password is «hunter2», sorry",
        "API key: «hunter2hunter2»",
        "machine example.com login a password «hunter2»",
        "CREATE USER a WITH PASSWORD '«letmein»';",
        "postgres://a:«p@ss:word»@example.com/db",
        "redis://:«letmein»@example.com",
        "https://a:«ab/cd+ef»@example.com",
        "https://a:«123456»@example.com",
        f"https://«{RANDOM}»@example.com/a.git",
        f"https://example.com/a?sig=«{RANDOM}»&b=1",
        "https://hooks.slack" + f".com/services/«T0/B0/{RANDOM}»",
        'curl -H "Authorization: Bearer «letmein»" example.com',
        "Authorization: Bearer «letmein» and so on",
        "proxy-authorization: basic «YTpi»",
        f'{{"Authorization": "«{RANDOM}»"}}',
        "Cookie: «a=b; session=c»\nHost: example.com",
        "curl -H 'X-Api-Key: «letmein»' example.com",
        "curl -su a:«letmein» example.com",
        "curl --user 'a:«let me in»' example.com",
        f"a «{BEGIN}\n{LINE}\nab==\n{END}» b",
        f'"«{BEGIN}\\n{LINE}\\n{END}»\\n"',
        f"«{BEGIN}\n{LINE}\n{LINE}\nab==»\nthen it failed",
        f"«{BEGIN}\\n{LINE}\\n{LINE}\\nab»",
        f"«{BEGIN}\n  2→{LINE}\n  3→{LINE}\n  4→ab»",
        f"«{BEGIN}\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,{'A1' * 16}\n\n{LINE}»",
        "a «<PRIVATE>b\nc</Private>» d",
        "a «<private>b <private>c</private> d</private>» e",
        "a «<private>b\nc»",
    ],
)
def test_exactly_the_marked_part_is_masked(marked):
    before, secret, after = marked.replace("»", "«").split("«")
    masked = REDACTOR.text(before + secret + after)
    rule = masked.removeprefix(before + "[REDACTED:").partition("]")[0]
    assert masked == f"{before}[REDACTED:{rule}]{after}"
    assert REDACTOR.text(masked) == masked
    assert REDACTOR.event(Event("note", "Title", before + secret + after)).text == masked


@pytest.mark.parametrize(
    "text",
    [
        "token: add refresh",
        "fix(auth): token refresh",
        "password: add a reset form",
        "auth: oauth2-refresh",
        "password = get_password()",
        'password = input("Password: ")',
        'password = os.environ["PASSWORD"]',
        "self.password = password",
        "connect(user=user, password=pw, token=self.token2)",
        "def login(password: str, api_key: str | None = None):",
        "    password: The word that the user typed.",
        "if password == other: pass",
        "max_tokens=100 input_tokens: 1234567",
        'TOKEN=$TOKEN PASSWORD="${PASSWORD}" SECRET=$(cat a) API_KEY=<your key> DB_PASS=',
        "token: ${{ secrets.GITHUB_TOKEN }}",
        'curl -u "a:$PASSWORD" -H "Authorization: Bearer $TOKEN" example.com',
        "the --password option, and --token flag",
        "PWD=/home/tester PASSWORD_FILE=/run/secret",
        "cat: /etc/passwd: denied",
        "--- PASS: TestLogin2",
        "https://example.com:8080/a@b ssh://git@example.com:22/a",
        "commit " + "5be1c0a7d2" * 4,
        "src/task-runner-with-a-long-name/sk-learn-compatible-estimator-v2.py",
        "npm_config_global_style_and_more hf_hub_download_with_retries",
        f"a key starts with {BEGIN}, always",
        "Authorization: Bearer tokens are checked first",
        "cookie: set the path",
    ],
)
def test_ordinary_text_is_kept(text):
    assert REDACTOR.text(text) == text


def test_a_clean_event_is_the_same_object():
    data = dict.fromkeys(("fingerprint", "key", "session", "hashes"), RANDOM)
    event = Event("note", "token: add refresh", data=data | {"max_tokens": 9, "secret": True})
    assert REDACTOR.event(event) is event


def test_every_field_is_masked_in_a_copy():
    def event_with(value):
        data = {"a": [{"b": [value, 1, None]}], value: 2}
        fields = dict.fromkeys(("title", "text", "author", "branch", "session"), value)
        return Event("note", **fields, tags=[value], files=[value, "password=a1"], data=data)

    event = event_with(GITHUB)
    assert REDACTOR.event(event) == event_with("[REDACTED:github-token]")
    assert event == event_with(GITHUB)


@pytest.mark.parametrize("key", ["password", "DB_PASS", "apiKey", "X-Api-Key", "Authorization"])
@pytest.mark.parametrize("value", ["let me in", 123456, ["let me in"]])
def test_values_under_password_like_keys(key, value):
    masked = REDACTOR.event(Event("tool", "a", data={"input": {key: value}}))
    assert b"let me in" not in to_line(masked)
    assert b"123456" not in to_line(masked)
    assert REDACTOR.event(masked) is masked


def test_two_masked_keys_stay_two():
    masked = REDACTOR.event(Event("tool", "a", data={GITHUB: 1, GITHUB + "b": 2}))
    assert list(masked.data.values()) == [1, 2]


@pytest.mark.parametrize(
    ("title", "text", "expected"),
    [
        ("a <private>b", "c</private> d", "[REDACTED:private] d"),
        ("a <private>b", "c", "[REDACTED:private]"),
        ("a <private>b…", "a <private>bc</private> d", "a [REDACTED:private] d"),
        (f"a {BEGIN}", f"{LINE}\n{END} d", "[REDACTED:private-key] d"),
    ],
)
def test_what_opens_in_the_title_goes_on_in_the_text(title, text, expected):
    masked = REDACTOR.event(Event("note", title, text))
    assert masked.text == expected
    assert "<private>" not in masked.title


@pytest.mark.parametrize(
    "pattern", [r"ACME-\d+", r"(?i)acme-\d+", r"x|ACME-12", r"ACMES?-12", r"\p{Lu}+-12"]
)
def test_own_patterns(pattern):
    assert Redactor([pattern]).event(Event("note", "a ACME-12")).title == "a [REDACTED:pattern]"


@pytest.mark.parametrize("pattern", ["a(", "[z-a]", "a{999999999}", "((a{999}){999}){999}"])
def test_an_invalid_pattern_is_named(pattern):
    with pytest.raises(GitmemError) as error:
        Redactor([pattern])
    assert pattern in str(error.value)


def test_a_pattern_that_takes_too_long_masks_the_whole_string():
    with pytest.warns(GitmemWarning, match="took too long"):
        assert Redactor([r"(a|aa)+$"]).text("a" * 80 + "!") == "[REDACTED:timeout]"


def test_data_that_holds_itself_is_refused():
    data = {}
    data["data"] = data
    with pytest.raises(GitmemError, match="nested too deeply"):
        REDACTOR.event(Event("note", "a", data=data))


def test_clean_text_loads_nothing_heavy():
    code = (
        "import sys; before = set(sys.modules); from gitmem.privacy.redact import Redactor;"
        "Redactor(['ACME-[0-9]+']).text('hello'); print(*set(sys.modules) - before)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "gitmem.privacy.redact" in loaded
    assert not {"regex", "typing"} & set(loaded)


PIECES = (
    *("password", "token", "Cookie: ", "Authorization: Bearer ", "curl -u ", "://", "hunter2"),
    *("<private>", "</private>", "[REDACTED:jwt]", "[REDACTED:", f" {GITHUB} ", BEGIN, END, LINE),
    *"=: \n\"'\\@a]\ud800",
)
TEXTS = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


@seed(1)
@settings(max_examples=500, deadline=None, database=None)
@given(TEXTS, TEXTS, TEXTS, st.sampled_from([[], ["[A-Z]{8}"], [r"\S{30}", "b*"]]))
def test_masking_twice_is_masking_once(title, text, key, patterns):
    redactor = Redactor(patterns)
    line = to_line(redactor.event(Event("note", title, text, data={key: text})))
    assert GITHUB.encode() not in line
    assert to_line(redactor.event(from_line(line))) == line


@seed(1)
@settings(max_examples=300, deadline=None, database=None)
@given(TEXTS)
def test_the_screen_for_clean_events_lets_nothing_through(text):
    assert REDACTOR.event(Event("note", "Title", text)).text == REDACTOR.text(text)


def test_a_space_joins_a_count_to_its_group_only_in_verbose_mode():
    for pattern in ("(?x)(a{400})  {400}", "(?x)(a{400}){ 400}", "(?ix:(a{400}) # b\n{400})"):
        with pytest.raises(GitmemError, match="repeats more than"):
            Redactor([pattern]).text("a")
    assert Redactor(["(a{400}) {400}b {400}"]).text("a") == "a"
