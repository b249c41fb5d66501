from hypothesis import given, settings
from hypothesis import strategies as st

from earmark_experiments.protocol.sounds.padding import padded, padded_size


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.integers(50, 300), st.sampled_from([0, 5, 70_000, 2**24 + 9]), st.data())
def test_a_padded_file_read_from_any_byte_is_the_rest_of_the_whole(size, more, data):
    flac, largest = bytes(1 + n % 255 for n in range(size)), size + more
    whole = b"".join(padded(lambda start: iter([flac[start:]]), size, largest))
    assert len(whole) == padded_size(largest)
    assert (whole[:42], whole[42 - size :]) == (flac[:42], flac[42:])
    start = data.draw(st.integers(0, 50) | st.integers(len(whole) - size, len(whole) - 1))
    in_chunks = padded(lambda at: iter([flac[at : at + 45], flac[at + 45 :]]), size, largest, start)
    assert b"".join(in_chunks) == whole[start:]
