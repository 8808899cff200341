"""Restyling a plain outfit: coats, loose and layered clothes, high waists and more kinds of hair."""

from dataclasses import replace

import torch

from .extras import Extras, revised
from .garments import Tails
from .wardrobe import Outfit

COAT_SHARE, EXTRA_JACKET_SHARE, BUTTONED_SHARE, TUNIC_SHARE = 0.22, 0.15, 0.3, 0.08
LOOSE_TOP_SHARE, WIDE_LEG_SHARE, HIGH_WAIST_SHARE, TIGHTS_SHARE, EXTRA_SKIRT_SHARE = 0.3, 0.3, 0.4, 0.3, 0.12
CROPPED_HAIR_SHARE, AFRO_SHARE, BOB_SHARE, CURLY_SHARE = 0.1, 0.08, 0.15, 0.15
BALD_SHARE = 0.3  # of cropped heads
CLEAR_OF_SKULL, INSIDE_SKULL = 0.17, -0.3  # the scalp's shell lies a little under the skin
TUCKED_INTO_TAILS_Y = 0.6  # the hem of a top or jacket that tails continue
WAISTBAND_FOOT_Y = 1.0
CLOSE_NECKLINE = 0.75


def restyled(outfit: Outfit, extras: Extras, male: torch.Tensor) -> Outfit:
    return _with_hair(_with_outerwear(_with_legwear(outfit, extras, male), extras), extras)


def _with_legwear(outfit: Outfit, extras: Extras, male: torch.Tensor) -> Outfit:
    top, trousers, skirt = outfit.top, outfit.trousers, outfit.skirt
    changed = extras.granted(EXTRA_SKIRT_SHARE) & ~male & ~top.one_piece
    skirt = revised(skirt, changed, worn=changed, hem_y=extras.uniform(-6.5, -1.6))
    trousers = replace(trousers, worn=~skirt.worn)
    trousers = revised(trousers, extras.granted(WIDE_LEG_SHARE), bagginess=extras.uniform(0.4, 1.2))

    # The skirt's shell ends at the hips, so a strip of the trousers' carries it up to the waist.
    high = extras.granted(HIGH_WAIST_SHARE) & ~male & ~top.one_piece
    waist_y = extras.uniform(2.1, 2.9)
    top = revised(top, high, hem_y=waist_y - 0.25, looseness=top.looseness / 2)
    trousers = revised(trousers, high, waist_y=waist_y)
    trousers = revised(trousers, high & skirt.worn, worn=high, cuff_y=WAISTBAND_FOOT_Y)

    # They end just inside the skirt, where they could only poke through it.
    tights = extras.granted(TIGHTS_SHARE) & skirt.worn & ~high
    trousers = revised(trousers, tights, worn=tights, waist_y=skirt.hem_y + 0.7, cuff_y=-7.6, bagginess=0.0)
    return replace(outfit, top=top, trousers=trousers, skirt=skirt, tights=tights)


def _with_outerwear(outfit: Outfit, extras: Extras) -> Outfit:
    top, jacket, collar = outfit.top, outfit.jacket, outfit.collar
    loose = extras.granted(LOOSE_TOP_SHARE)
    top = revised(top, loose, looseness=extras.uniform(0.8, 1.5), sleeve_width=extras.uniform(0.05, 0.25))
    top = revised(top, loose & extras.chance(0.6), sleeve_length=extras.uniform(4.4, 5.2))

    coat = extras.granted(COAT_SHARE)
    added = coat | extras.granted(EXTRA_JACKET_SHARE)
    opening = extras.either(BUTTONED_SHARE, extras.uniform(-0.3, 0), extras.uniform(0.3, 1.0))
    jacket = revised(jacket, added, worn=added, opening_half_width=opening, standoff=extras.uniform(0.1, 0.25))
    jacket = revised(jacket, coat, hem_y=TUCKED_INTO_TAILS_Y, sleeve_length=extras.uniform(4.5, 5.2))
    tunic = extras.granted(TUNIC_SHARE) & ~jacket.worn & ~outfit.skirt.worn & ~top.one_piece
    top = revised(top, tunic, hem_y=TUCKED_INTO_TAILS_Y)

    # A collar would float above a wide neckline.
    close = dict.fromkeys(("half_width", "front_depth"), CLOSE_NECKLINE)
    neckline = revised(top.neckline, collar.worn & ~collar.scarf, **close, back_depth=0.3)
    return replace(outfit, top=replace(top, neckline=neckline), jacket=jacket, tails=Tails.draw(extras, coat, tunic))


def _with_hair(outfit: Outfit, extras: Extras) -> Outfit:
    scalp, long_hair, bun = outfit.scalp, outfit.long_hair, outfit.bun
    cropped, afro = extras.granted(CROPPED_HAIR_SHARE), extras.granted(AFRO_SHARE) & ~outfit.hat.worn
    scalp = revised(scalp, extras.varied, thickness=scalp.thickness.clamp_min(CLEAR_OF_SKULL))
    shorn = extras.either(BALD_SHARE, INSIDE_SKULL, CLEAR_OF_SKULL)
    scalp = revised(scalp, cropped, thickness=shorn, hairline_y=extras.uniform(7.85, 8.1))
    scalp = revised(scalp, afro, thickness=extras.uniform(0.4, 0.8))

    jaw_y = extras.uniform(5.9, 6.7)
    long_hair = revised(long_hair, extras.granted(BOB_SHARE), back_end_y=jaw_y, left_end_y=jaw_y, right_end_y=jaw_y)
    curls = {"volume": extras.uniform(0.1, 0.35), "wave_height": extras.uniform(0.08, 0.16)}
    long_hair = revised(long_hair, extras.granted(CURLY_SHARE), **curls, wave_frequency=extras.uniform(7, 14))
    long_hair = replace(long_hair, worn=long_hair.worn & ~(cropped | afro | bun.worn))
    return replace(outfit, scalp=scalp, long_hair=long_hair, bun=replace(bun, worn=bun.worn & ~(cropped | afro)))
