import torch
from torch import Tensor, nn

SPECIAL = -1  # [CLS] and the like are read, but belong to no word.
PADDING = -2


def word_vectors(transformer: nn.Module, pieces: Tensor, owners: Tensor, *, padded: bool) -> Tensor:
    """Run a Hugging Face encoder, and average its output over the pieces of each word.

    pieces: [sentences, length], vocabulary ids
    owners: [sentences, length], each piece's word in its sentence, or SPECIAL or PADDING

    Returns [sentences, length, width]. Rows past a sentence's last word are zero.
    """
    mask = owners != PADDING if padded else None
    hidden = transformer(input_ids=pieces, attention_mask=mask).last_hidden_state
    words = torch.arange(pieces.shape[1], device=pieces.device)
    shares = (owners.unsqueeze(1) == words.unsqueeze(-1)).to(hidden.dtype)
    return torch.bmm(shares / shares.sum(dim=-1, keepdim=True).clamp(min=1), hidden)


def has_fast_bfloat16(device: torch.device) -> bool:
    """Whether the hardware multiplies bfloat16 itself. Emulation is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
