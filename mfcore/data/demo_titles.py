"""The words from which the demo's fictional film titles are made."""

from typing import NamedTuple

import numpy as np


class Genre(NamedTuple):
    share: float
    neighbours: tuple[str, ...]
    patterns: str  # {a} is an adjective, {n} a noun and {p} a place
    adjectives: str
    nouns: str
    places: str


GENRES = {
    "Action": Genre(
        14,
        ("Thriller", "Sci-Fi", "Crime"),
        "{a} {n}|Operation {a} {n}|The {p} {n}|{n} at {p}",
        "Iron|Rogue|Burning|Steel|Reckless|Crimson|Savage|Blackout|Molten|Renegade",
        "Convoy|Payload|Strike|Pursuit|Extraction|Barricade|Ambush|Salvo|Airlift|Standoff",
        "Viper Ridge|Kessler Dam|Cobalt Bay|Sector Nine|Tarmac Six|Talon Pass",
    ),
    "Comedy": Genre(
        17,
        ("Romance", "Family"),
        "My {a} {n}|The {a} {n}|The {n} of {p}|Another {a} {n}",
        "Accidental|Terrible|Part-Time|Unlicensed|Borrowed|Second-Best|Discount|Clueless|Backup",
        "Landlord|Best Man|Dentist|Bake-Off|Roommate|Reunion|Mayor|Road Trip|Intern|Mascot",
        "Pickle Creek|Apartment 4B|Little Dunking|Aisle Twelve|Lake Wobble|Cabin Three",
    ),
    "Drama": Genre(
        18,
        ("Romance", "Crime", "Documentary"),
        "The {a} {n}|A {n} in {p}|The {n} at {p}|{a} {n}",
        "Quiet|Distant|Unspoken|Borrowed|Narrow|Patient|Faded|Bitter|Late|Unfinished",
        "Harvest|Promise|Winter|Letter|Homecoming|Vigil|Portrait|Season|Verdict|Farewell",
        "Alder County|Marrow Point|Saltmarsh|Tanner's Row|Greywater|Linden Street",
    ),
    "Romance": Genre(
        11,
        ("Comedy", "Drama"),
        "One {a} {n}|A {n} in {p}|Our {a} {n}|The Last {n} in {p}",
        "Stolen|Golden|Rainy|Moonlit|Impossible|Tender|Secret|Sunday|Endless",
        "Waltz|Summer|Proposal|Postcard|Kiss|Serenade|Picnic|Rendezvous|Tango",
        "Lisbon|Verona|Montmartre|Kyoto|Seville|Trieste|Valparaíso",
    ),
    "Sci-Fi": Genre(
        9,
        ("Action", "Thriller", "Fantasy"),
        "The {a} {n}|{n} from {p}|{a} {n}|The {p} {n}",
        "Orbital|Quantum|Synthetic|Frozen|Parallel|Binary|Lunar|Zero-Point",
        "Signal|Colony|Paradox|Drift|Beacon|Exodus|Anomaly|Transmission|Ark",
        "Kepler Station|Tau Ceti|Europa|Vega Prime|Outpost Eleven|Ganymede",
    ),
    "Horror": Genre(
        8,
        ("Thriller", "Sci-Fi"),
        "The {a} {n}|The {n} of {p}|The {n} Beneath {p}",
        "Hollow|Whispering|Drowned|Pale|Rotting|Nameless|Weeping|Crooked",
        "Cellar|Scarecrow|Lullaby|Doll|Séance|Crypt|Lodger|Choir",
        "Blackmere|Gallows Farm|Crowfoot Lane|Ward Thirteen|Harrow Manor",
    ),
    "Thriller": Genre(
        9,
        ("Crime", "Action", "Horror"),
        "The {a} {n}|The {p} {n}|{a} {n}",
        "Silent|Missing|Seventh|Vanishing|Sleepless|Untraceable|Midnight|Sealed",
        "Witness|Dossier|Courier|Cipher|Defector|Alibi|Passenger|Wiretap",
        "Geneva|Tallinn|Ankara|Helsinki|Zagreb|Macau",
    ),
    "Crime": Genre(
        7,
        ("Thriller", "Drama"),
        "The {a} {n}|The {p} {n}|{a} {n}",
        "Crooked|Dirty|Marked|Two-Bit|Velvet|Brass|Laundered|Small-Time",
        "Heist|Racket|Ledger|Syndicate|Getaway|Shakedown|Informant|Payoff",
        "Dockside|Canal Street|Southside|Fulton Market|Eastgate",
    ),
    "Family": Genre(
        7,
        ("Comedy", "Fantasy"),
        "The {a} {n}|The {n} of {p}|A {n} Goes to {p}",
        "Bravest|Littlest|Runaway|Marvellous|Sleepy|Flying|Ticklish",
        "Penguin|Hedgehog|Robot|Dragonfly|Walrus|Tugboat|Badger|Llama",
        "Puddleton|Bramble Wood|Button Island|Maple Hollow|Cloud School",
    ),
    "Fantasy": Genre(
        7,
        ("Family", "Sci-Fi", "Action"),
        "The {a} {n}|The {n} of {p}|The Last {n} of {p}",
        "Ember|Shattered|Glass|Thorn|Silver|Sunken|Starlit",
        "Crown|Sorceress|Grimoire|Throne|Griffin|Oath|Amulet|Gate",
        "Eldermoor|Varrow|Ashenfell|Thessaly Deep|Mirrowen",
    ),
    "Documentary": Genre(
        4,
        ("Drama",),
        "The {a} Life of {n}|{n} of {p}|The {a} World of {n}",
        "Hidden|Private|Vanishing|Curious|Fragile",
        "Glaciers|Beekeepers|Lighthouses|Rivers|Mapmakers|Nomads|Orchids",
        "Patagonia|the Far North|the Delta|the Andes|the Silk Road",
    ),
}


def fictional_title(genre: str, random: np.random.Generator) -> str:
    def one_of(options: str) -> str:
        words = options.split("|")
        return words[random.integers(len(words))]

    words = GENRES[genre]
    return one_of(words.patterns).format(
        a=one_of(words.adjectives), n=one_of(words.nouns), p=one_of(words.places)
    )
