from pytest_gates.replay import EpisodeSpec, Step, Steps


def has_digit(text):
    return any(map(str.isdigit, text))


def scorer(prompt):
    return '{"goal": {"score": 0.9, "reason": "Clear."}, "constraint": 0.8, "success": 0.7}'


def make_episode(horizon, branching, noise, seed):
    return EpisodeSpec("walk", input=horizon, expected=Steps([0] * horizon))


def agent(horizon, seed):
    if seed == 3:
        raise OSError("down")
    return Steps([Step(seed * at % 2, 0.5) for at in range(horizon)])
