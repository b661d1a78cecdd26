"""What a head for new types takes over from a trained one."""

from typing import Any

import numpy as np
import torch

from ..labels.warm_start import WarmStart

# At their full size, the names' rows are so sure that a few examples cannot overrule them.
NAME_WEIGHT = 0.6


@torch.no_grad()
def inherit(head: Any, earlier: Any, warm: WarmStart, *, extend: bool) -> np.ndarray | None:
    """Give `head` the earlier attentions, and a classifier that starts from what they knew.

    With `extend` all that the earlier head had stays as it is, and the result says for each type
    whether it is such a one.
    """
    attentions = {k: v for k, v in earlier.state_dict().items() if "_attention." in k}
    head.load_state_dict(attentions, strict=False)
    known, direct, name_rows = earlier.classifier.merged_weight(), head.classifier.direct, None
    if warm.named is not None:
        vectors = torch.as_tensor(warm.named.vectors, device="cpu")
        name_rows = NAME_WEIGHT * earlier.name_classifier.linear_rows(vectors).numpy()
    direct.weight.copy_(torch.as_tensor(warm.rows(known.detach().numpy(), name_rows)))
    if not extend:
        return None
    kept = [warm.new.index[path] for path in warm.known.types]
    direct.weight[kept] = known.to(direct.weight.device)
    direct.bias[kept] = earlier.classifier.direct.bias.to(direct.bias.device)
    head.name_classifier = earlier.name_classifier
    head.requires_grad_(False)
    direct.requires_grad_(True)
    return np.isin(np.arange(len(warm.new)), kept)
