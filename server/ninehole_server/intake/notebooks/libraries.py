"""What is known about other people's code. Anything not listed may change all that it is given."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


HOST = "ninehole_server"
"""It plays copies of a bot, in other processes."""
DISPLAY = _words(
    "IPython altair bokeh google.colab ipywidgets matplotlib mpl_toolkits plotly seaborn"
)
"""These show things to the person at the notebook."""
NUMERIC = _words("cmath json math numpy pandas statistics")
"""These return new data, which does not hold what they were given."""
PLAIN = NUMERIC | _words(
    """__future__ abc bisect builtins collections copy dataclasses datetime decimal enum fractions
    glob heapq itertools logging ninehole operator os pathlib platform pprint random re rich string
    subprocess sys tabulate textwrap time tqdm typing warnings"""
)
"""These change what they are given only by the functions and methods in `CHANGING`."""
LEARNING = _words("gymnasium jax keras lightgbm scipy sklearn tensorflow torch xgboost")
"""These may change what they are given, and may draw random numbers."""
STATELESS = (
    PLAIN
    | LEARNING
    | _words(
        """asyncio cloudpickle concurrent contextlib csv dill functools gzip importlib io joblib
        multiprocessing pickle sample_bots shutil tempfile threading timeit types"""
    )
)
"""A call changes the library itself only if it sets something, such as a seed."""
PICKLING = _words("cloudpickle dill joblib pickle torch")
"""What these load may be an object of any class in the notebook."""
SIMPLE_BASES = _words("abc builtins.object enum ninehole.Bot sample_bots typing")
"""These base classes do not change the attributes of their subclasses."""

NOT_PLAIN = _words(
    """builtins.delattr builtins.getattr builtins.setattr builtins.vars builtins.eval builtins.exec
    ninehole.Simulation ninehole.rl ninehole.rules operator.attrgetter operator.call
    operator.methodcaller"""
)
CHANGING = _words(
    """__delitem__ __iadd__ __setitem__ add append appendleft at byteswap clear copyto delitem
    difference_update discard extend extendleft fill fill_diagonal heapify heappop heappush
    heappushpop heapreplace iadd imul insert insort insort_left insort_right intersection_update
    isub itemset move_to_end next partition place pop popitem popleft put put_along_axis putmask
    read readline readlines remove resize reverse rotate seek send setdefault setfield setitem
    shuffle sort subtract symmetric_difference_update update"""
)
"""A method of plain data that changes it, or a function that changes its first argument."""
COPYING_IN_NUMPY = _words("add append insert partition resize sort subtract")
"""numpy's functions of these names return a new array."""
SAME_DATA = _words(
    """__getitem__ array_split asanyarray asarray ascontiguousarray atleast_1d atleast_2d cast
    choice diagonal expand_dims flip get getitem heappop max min moveaxis next pop popitem popleft
    ravel reshape setdefault split squeeze swapaxes to_numpy transpose view"""
)
"""These may return what they were given, or a part of it, and not a copy."""
NEW_DATA = _words("abs bool float format hash id int isinstance len print range repr round str")
LAZY = _words("filter iter map starmap")
ONLY_LOOKING = _words(
    """describe get_params head hist item keys mean plot predict predict_proba score std summary
    sum tolist"""
)
"""Methods that change nothing, whichever library they are from."""
SHARING = _words("detach get_weights named_parameters numpy parameters state_dict")
"""Methods that change nothing, and return something that shares the object's data."""
SENDING = _words("write writelines writerow writerows")
"""Methods that change their object, and not their arguments."""
RANDOM_GENERATORS = _words("Generator Random RandomState SystemRandom default_rng")
WRITING = _words(
    """copy2 copyfile copytree dump extractall makedirs mkdir move rename save save_model
    save_weights savetxt savez savez_compressed to_csv to_feather to_json to_parquet to_pickle
    tofile touch unpack_archive urlretrieve write_bytes write_text"""
)
"""Functions and methods that make a file or a folder."""
PATH_KEYWORDS = _words("dst f file filename filepath fname fp mode name path path_or_buf")


def is_from(name: str, libraries: frozenset[str]) -> bool:
    """Whether a dotted name is one of these, or is inside one."""
    parts = name.split(".")
    return any(".".join(parts[:length]) in libraries for length in range(1, len(parts) + 1))
