"""The label sets of public human parsers, as our parts."""

from ..people.parts import Part

# Face, arms or legs, depending on where it is.
SKIN_LABEL = 255

# Held bags stay with the scene, while hats and glasses move with the head.
_LABELS_OF = {
    Part.BACKGROUND: "background bag",
    Part.HAIR: "hair hat headwear",
    Part.FACE: "face sunglasses eyeglass torso_skin necklace earrings",
    Part.UPPER: "upper top outer coat dress jumpsuit rompers scarf neckwear tie",
    Part.LOWER: "lower pants skirt leggings belt",
    Part.ARMS: "arms left_arm right_arm glove gloves ring wristwear",
    Part.LEGS: "legs left_leg right_leg",
    Part.SHOES: "shoes left_shoe right_shoe footwear socks",
    SKIN_LABEL: "skin",
}
_MEANING = {label: int(meaning) for meaning, labels in _LABELS_OF.items() for label in labels.split()}

_LIP = (
    "background hat hair glove sunglasses upper dress coat socks pants jumpsuit scarf skirt face "
    "left_arm right_arm left_leg right_leg left_shoe right_shoe"
)
_LABELS_IN_ORDER = {
    "drdm": " ".join(part.name.lower() for part in Part),
    "atr": "background hat hair sunglasses upper skirt pants dress belt left_shoe right_shoe face "
    "left_leg right_leg left_arm right_arm bag scarf",
    "lip": _LIP,
    "cihp": _LIP.replace("jumpsuit", "torso_skin"),
    "adgan": "background pants hair skirt face upper arms legs",
    "deepfashion-multimodal": "background top outer skirt dress pants leggings headwear eyeglass neckwear belt "
    "footwear bag hair face skin ring wristwear socks gloves necklace rompers earrings tie",
}

# For each set, the `Part` (or `SKIN_LABEL`) of label 0, 1, 2 and so on.
LABEL_SETS = {name: tuple(_MEANING[label] for label in labels.split()) for name, labels in _LABELS_IN_ORDER.items()}
