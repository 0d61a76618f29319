"""A verdict or rule as an order, for people who have never seen Mimic."""

from mimica.data.action_layout import ON, Setting
from mimica.data.action_shape import PartKind
from mimica.data.events import Rule, Verdict
from mimica.data.labels import Labels
from mimica.data.wording import exact, rounded


def rule_order(rule: Rule, label: Labels) -> str:
    """As in "Never Wait", "Always press fire" or "Keep steer at 0.5 or under"."""
    if (setting := label.layout.setting(action := str(rule.action))) is None:
        return f"{rule.kind.capitalize()} {label(action)}"
    part = setting.part
    if part.kind is PartKind.BUTTON:
        return f"{'Always' if (rule.kind == 'always') == (setting.value == ON) else 'Never'} press {part.title}"
    if setting.sign != "=":
        return f"Keep {part.title} at {exact(setting.number)} or {'under' if setting.sign == '>' else 'over'}"
    if rule.kind == "never":
        return f"Never {_barred(setting, label)}"
    return f"Always set {part.title} to {_value(setting)}"


def verdict_order(verdict: Verdict, label: Labels) -> str:
    """As in "Heal, not Wait", "Do not press fire" or "Set steer to −0.4, not 0.62"."""
    setting, is_approval = label.layout.setting(verdict.action), verdict.verdict == "approve"
    instead = label.layout.setting(verdict.instead) if verdict.instead else None
    if setting is None or (verdict.instead is not None and instead is None):
        if verdict.instead is not None:
            joiner = "; not" if "," in label(verdict.instead) and label.layout.width > 1 else ", not"
            return f"{label(verdict.instead)}{joiner} {label(verdict.action)}"
        return f"{'Keep to' if is_approval else 'Do not choose'} {label(verdict.action)}"
    if setting.part.kind is PartKind.BUTTON:
        return f"{'Press' if is_approval == (setting.value == ON) else 'Do not press'} {setting.part.title}"
    if instead:
        return f"Set {setting.part.title} to {_value(instead)}, not {_value(setting)}"
    return f"Keep {setting.part.title} at {_value(setting)}" if is_approval else f"Do not {_barred(setting, label)}"


def _barred(setting: Setting, label: Labels) -> str:
    """To bar an axis's number is to bar its range."""
    if not setting.part.axis:
        return f"set {setting.part.title} to {_value(setting)}"
    return f"give {label(label.layout.output(setting.part.name).range_of(setting.number))}"


def _value(setting: Setting) -> str:
    return rounded(setting.number) if setting.part.axis else setting.value
