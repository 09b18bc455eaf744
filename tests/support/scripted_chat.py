"""A model that says what a test tells it to, behind the interface of `Chat`."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class ScriptedConversation:
    system: str
    user: str
    reply: str = ""

    def then(self, text):
        return replace(self, reply=self.reply + text)

    @property
    def text(self):
        return f"{self.system}\n{self.user}\n{self.reply}"


class ScriptedChat:
    """`script` maps the end of a reply so far to what the model says next.

    Elsewhere it writes nothing and chooses the first option. A token is a word.
    """

    def __init__(self, script=None):
        self.script = script or {}
        self.prompts = []
        self.options = []
        self.sampling = set()

    def begin(self, system, user):
        return ScriptedConversation(system, user)

    def write(self, conversation, *, meter, max_tokens, stop="", temperature=0.0, seed=0):
        yield from ()
        self.sampling.add((temperature, seed))
        return self._next(conversation, meter, "").strip()

    def choose(self, conversation, options, *, meter, temperature=0.0, seed=0):
        yield from ()
        self.sampling.add((temperature, seed))
        self.options.append([option.strip() for option in options])
        text = self._next(conversation, meter, options[0])
        return options.index(text), conversation.then(text)

    def mean_logprob(self, conversation, text, *, meter):
        yield from ()
        self._next(conversation.then(text), meter, "")
        return -len(text) / 100

    def asked(self, system):
        """The prompts that begin with these instructions."""
        return [prompt for prompt in self.prompts if prompt.system.startswith(system)]

    def _next(self, conversation, meter, default):
        self.prompts.append(conversation)
        meter.prompt_tokens += len(conversation.text.split())
        meter.generated_tokens += 1
        said = (text for cue, text in self.script.items() if conversation.reply.endswith(cue))
        text = next(said, default)
        return text(conversation) if callable(text) else text
