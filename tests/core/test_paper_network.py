import numpy as np
import pytest
import torch
from hulls import box, gem

from msda_core import read_drawings, recover_stream
from msda_core.arrays import choose_backend
from msda_core.batching.batch import make_batch
from msda_core.geometry.connections import connection_vector
from msda_core.geometry.corners import sda
from msda_core.io.weights import read_weights
from msda_core.models.loading import SHIPPED_WEIGHTS
from msda_core.models.paper import modules
from msda_core.models.paper.inputs import Inputs, connections_with_hidden
from msda_core.models.paper.layers import PaperSizes, in_slots

TORCH = choose_backend("torch")


@pytest.fixture(scope="module")
def network():
    network = modules.PaperNetwork(PaperSizes(), torch.Generator())
    arrays = read_weights(SHIPPED_WEIGHTS / "paper.npz").arrays
    network.load_state_dict(
        {key: torch.tensor(arrays[key.partition(".")[2]]) for key in network.state_dict()}
    )
    return network.requires_grad_(False)


def inputs_of(batch):
    return Inputs.of(batch, np.linspace(-0.1, 0.1, 64)[: batch.order.shape[1]], TORCH)


def test_the_convolutions_are_conv1d_with_the_weights_of_section_a2():
    vertices, outputs = torch.randn(4, 3, 9, generator=torch.Generator().manual_seed(0)), []
    for dilation in range(1, 9):
        convolution = torch.nn.Conv1d(3, 3, kernel_size=2, stride=1, dilation=dilation, bias=False)
        convolution.weight.data = torch.tensor(
            [[[1.0, -1], [0, 0], [0, 0]], [[0, 0], [1, -1], [0, 0]], [[0, 0], [0, 0], [1, -1]]]
        )
        outputs.append(convolution(vertices))
    torch.testing.assert_close(modules.EdgeConvolutions()(vertices), torch.cat(outputs, dim=2))


def test_the_connection_vector_is_that_of_figure_4():
    edges = np.array([[0, 1], [1, 2], [2, 3], [3, 4], [2, 4], [3, 0], [1, 4], [0, 4]])
    assert connection_vector(edges, 5).tolist() == [1, 1, 1, 1, 0, 0, 1, 1, 1, 1]


def test_the_gram_matrix_gives_the_sda_of_real_corners():
    drawings = [box(1), gem(1)]
    batch = make_batch(drawings)
    z = batch.sorted_like([drawing.true_z() for drawing in drawings]) / batch.spread[:, None]
    vertices, connections = torch.tensor(batch.points(z)).float().mT, inputs_of(batch).connections
    edges = modules.ConnectionMask()(modules.EdgeConvolutions()(vertices), connections)
    expected = [sda(drawing.points(drawing.true_z()), drawing.edges) for drawing in drawings]
    assert modules.GramSDA()(edges, connections).numpy() == pytest.approx(expected, abs=1e-4)


def test_each_incomplete_vertex_gets_one_hidden_vertex():
    incidence = connections_with_hidden(make_batch([box(1)]), TORCH).incidence[0].abs().sum(0)
    assert incidence[:7].tolist() == [3] * 7
    assert sorted(incidence[7:].tolist()) == [0] * 4 + [1] * 3


def test_padding_has_no_effect(network):
    alone, mixed = make_batch([box(1)]), make_batch([box(1), gem(1, see_through=True)])
    results = [network(inputs_of(batch), connections_with_hidden(batch, TORCH)) for batch in (alone, mixed)]
    torch.testing.assert_close(results[0][0][0], results[1][0][0], atol=1e-4, rtol=0)
    torch.testing.assert_close(results[0][1][0], results[1][1][0, :, :7], atol=1e-4, rtol=0)


def test_the_reverse_mapping_reads_out_z_in_every_slot(network):
    z = in_slots(torch.randn(2, 1, 64, generator=torch.Generator().manual_seed(0)), torch.ones(2, 64), 64)
    torch.testing.assert_close(network.reverse(network.convolutions(z)), z, atol=1e-4, rtol=0)


def test_the_shipped_weights_reach_a_low_sda_without_running_away(shared):
    drawings = read_drawings(shared / "data/drawings/cuboids.jsonl")
    results = list(recover_stream(drawings, "paper"))
    assert np.median([result.sda for result in results]) <= 0.10
    assert max(r.z.std() / d.true_z().std() for d, r in zip(drawings, results, strict=True)) < 2
    assert not results[0].provenance.supervised
