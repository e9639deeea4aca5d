"""What is said about each solo opponent: one file each, behind `OpponentWords`."""

from anachrony_env.game import Game
from anachrony_env.render.words.opponents.base import OpponentWords
from anachrony_env.render.words.opponents.chronobot import ChronobotWords
from anachrony_env.render.words.opponents.chronossus import ChronossusWords
from anachrony_env.render.words.opponents.revised_chronobot import RevisedChronobotWords

OPPONENTS: dict[str, OpponentWords] = {
    "chronobot": ChronobotWords(),
    "revised_chronobot": RevisedChronobotWords(),
    "chronossus": ChronossusWords(),
}
_NO_OPPONENT = OpponentWords()


def opponent_words(game: Game) -> OpponentWords:
    return OPPONENTS[game.config.opponent] if game.config.players == 1 else _NO_OPPONENT
