//! What a room is for, from its classification or its name.

use clap::ValueEnum;
use fanlight_prepare::names::{fits, room_label, words};
use fanlight_schemas::Room;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Use {
    /// Any regularly occupied room that is none of the next three.
    Occupied,
    Kitchen,
    Living,
    Bedroom,
    Circulation,
    Toilet,
    Store,
    Plant,
    Outdoor,
    /// Not regularly occupied, for any other reason.
    Unoccupied,
    /// Not recognised, and so taken as occupied.
    #[default]
    Unknown,
}

impl Use {
    pub fn is_occupied(self) -> bool {
        matches!(self, Self::Occupied | Self::Kitchen | Self::Living | Self::Bedroom | Self::Unknown)
    }

    /// With where it was read from: the classification first, and the name if that says nothing.
    pub fn of(room: &Room) -> (Self, &'static str) {
        let classified =
            room.classification.as_deref().and_then(|text| by_code(text).or_else(|| by_classification(text)));
        // Such as "General Residential Space" or "Living Spaces", which take in a home's corridors too.
        let is_broad = |text: &str| words(text).iter().any(|word| word == "general" || word == "spaces");
        let is_broad =
            classified.is_some_and(Self::is_occupied) && room.classification.as_deref().is_some_and(is_broad);
        match (classified, by_words(room_label(room))) {
            (_, Some(found)) if is_broad => (found, "name"),
            // The name can still say which kind of occupied room it is.
            (Some(Self::Occupied), Some(kind)) if kind.is_occupied() && kind != Self::Occupied => (kind, "name"),
            (Some(found), _) => (found, "classification"),
            (None, Some(found)) => (found, "name"),
            (None, None) => (Self::Unknown, "not recognised"),
        }
    }
}

/// The starts of OmniClass table 13 codes (2006, then 2012) and Uniclass 2015 codes. The longer come first.
const CODES: [(&str, Use); 11] = [
    ("13-85", Use::Circulation),
    ("13-81", Use::Plant),
    ("13-75", Use::Store),
    ("13-25", Use::Circulation),
    ("13-23 17", Use::Toilet),
    ("13-23", Use::Plant),
    ("13-63", Use::Store),
    ("SL_90_10", Use::Circulation),
    ("SL_90_50", Use::Store),
    ("SL_90_90", Use::Plant),
    ("SL_35_80", Use::Toilet),
];

fn by_code(classification: &str) -> Option<Use> {
    CODES.iter().find(|(code, _)| classification.trim_start().starts_with(code)).map(|(_, found)| *found)
}

fn by_classification(text: &str) -> Option<Use> {
    // Honeybee gives this programme to rooms that were never assigned one, and others as vintage::building::room.
    let title = text.rsplit("::").next().filter(|title| *title != "Generic Office Program")?;
    by_words(title)
}

/// Whole words, in English, German, Dutch, French, Spanish, Italian, the Nordic languages and Russian.
/// A `*` stands for any letters, and `_` for the gap between two words.
const WORDS: [(Use, &str); 10] = [
    (Use::Kitchen, "kitchen* *küche *kueche *keuken cuisine cocina cucina cozinha kök køkken kjøkken keittiö кухня"),
    (
        Use::Living,
        "living* lounge dining sitting family_room great_room study wohn* essen esszimmer woon* eetkamer séjour sejour \
         salon manger estar comedor soggiorno pranzo vardagsrum stue olohuone гостиная столовая",
    ),
    (
        Use::Bedroom,
        "bedroom* bed bedrm guest_room guestroom children schlaf* kind kinderzimmer gästezimmer slaap* chambre dormitorio \
         habitación letto sovrum soveværelse soverom makuuhuone спальня детская",
    ),
    (
        Use::Occupied,
        "*office offices ofc meeting conference conf boardroom class classroom* lecture seminar teaching lab labs \
         laboratory studio workshop workroom workspace workstation* library reading reception ward patient exam \
         consulting treatment therapy healing nursery playroom cafe café cafeteria canteen restaurant gym gymnasium \
         auditorium retail sales shop warehouse team administrative residential apartment hobby sports_hall \
         assembly_hall exhibition *büro *buero besprechung* arbeit* aufenthalt* klasse* unterricht* labor *kantoor \
         vergader* *lokaal werkkamer gymzaal bureau* réunion classe oficina despacho aula ufficio kontor toimisto \
         кабинет офис комната класс",
    ),
    (
        Use::Circulation,
        "corridor* corr hall hallway* passage* lobby foyer vestibule vest entry entrance landing stair* lift lifts \
         elevator* elev escalator ramp circulation airlock porch mudroom *flur diele *treppe* aufzug* windfang eingang* \
         gang verkehr* hal entree overloop trap trappenhuis couloir dégagement entrée palier escalier* ascenseur \
         pasillo vestíbulo escalera* ascensor corridoio disimpegno ingresso scala korridor trapphus käytävä коридор \
         холл прихожая тамбур лестни* лифт*",
    ),
    (
        Use::Toilet,
        "toilet* wc w_c restroom* rest_room rr washroom* lavatory bath baths bathroom* shower* ensuite en_suite powder \
         changing locker* sanit* bad badezimmer dusch* umkleide* badkamer douche* kleed* bain bains sdb vestiaire* baño \
         aseo* bagno badrum toalett санузел с_у туалет ванная душевая",
    ),
    (
        Use::Store,
        "store stores storeroom* storage stor stockroom closet* cupboard wardrobe wic pantry archive* archiv files \
         janitor* jan custodial cleaner* cleaning laundry linen utility refuse waste trash bin bins recyc* garage \
         parking copy *lager lagerraum abstell* keller* hwr garderobe putz* *berging *kast cave cellier placard \
         rangement buanderie almacén trastero garaje ripostiglio förråd varasto кладовая гардероб* склад гараж",
    ),
    (
        Use::Plant,
        "plant plantroom mech mechanical elec electrical boiler* server* lan comms comm telecom* switchroom ups hvac \
         ahu riser* shaft* duct* plenum void chase machine_room tech_area data_center technik* *technik heiz* *schacht \
         luftraum hausanschluss* cv technische technique gaine chaufferie instalaciones котельная",
    ),
    (
        Use::Outdoor,
        "roof balcon* terrace* patio garden courtyard deck veranda* loggia carport dach balkon* terras* балкон",
    ),
    (Use::Unoccupied, "attic crawl* unoccupied dachboden spitzboden zolder comble* чердак"),
];

/// Words that only say where a room is, unless they are all of its name: a "roof studio", a "garden room".
const PLACES: [&str; 7] = ["roof", "garden", "terrace", "courtyard", "attic", "dach", "deck"];
/// Words that give way to an occupied use before them: a "lecture hall", "Büro Technik".
const WEAK: [&str; 6] = ["hall", "hal", "jan", "technik", "eingang", "entrée"];
/// After these, a name says what the room is near or for, not what it is.
const LINKS: [&str; 5] = ["to", "with", "for", "mit", "met"];

fn by_words(text: &str) -> Option<Use> {
    let words = words(text);
    let words: Vec<&str> = words.iter().map(String::as_str).take_while(|word| !LINKS.contains(word)).collect();
    let found_at = |index: usize| {
        let pair = index.checked_sub(1).map(|before| format!("{}_{}", words[before], words[index]));
        pair.and_then(|pair| look_up(&pair, false)).or_else(|| look_up(words[index], true))
    };
    let found: Vec<(usize, Use)> = (0..words.len()).filter_map(|index| Some((index, found_at(index)?))).collect();
    // The last word is what an English name is: an "office store" is a store, a "store office" an office.
    let (index, last) = *found.last()?;
    let occupied = || found.iter().map(|(_, found)| *found).filter(|found| found.is_occupied());
    let joins_uses =
        text.contains(['/', '&', '+', ',']) || words.iter().any(|word| ["and", "und", "en"].contains(word));
    let is_weak = PLACES.contains(&words[index]) || WEAK.contains(&words[index]);
    if last.is_occupied() || is_weak && occupied().next().is_some() || joins_uses && !words.contains(&"suite") {
        // A room with two uses takes the stricter: a kitchen, then a living room, then a bedroom.
        let strictest =
            [Use::Kitchen, Use::Living, Use::Bedroom].into_iter().find(|kind| occupied().any(|f| f == *kind));
        return strictest.or(occupied().next()).or(Some(last));
    }
    if PLACES.contains(&words[index])
        && words.get(index + 1).is_some_and(|next| ["room", "flat", "suite"].contains(next))
    {
        return None;
    }
    Some(last)
}

fn look_up(word: &str, may_be_part: bool) -> Option<Use> {
    static PATTERNS: std::sync::LazyLock<Vec<(&str, Use)>> = std::sync::LazyLock::new(|| {
        // Unoccupied uses come first, since they end compounds such as "Wohnungsflur".
        let mut words = WORDS;
        words.sort_by_key(|(found, _)| found.is_occupied());
        words.into_iter().flat_map(|(found, words)| words.split_whitespace().map(move |word| (word, found))).collect()
    });
    let matches = |pattern: &str| if may_be_part { fits(word, pattern) } else { word == pattern };
    PATTERNS.iter().find(|(pattern, _)| matches(pattern)).map(|(_, found)| *found)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn use_of(name: &str, classification: Option<&str>) -> Use {
        Use::of(&Room { name: name.into(), classification: classification.map(Into::into), ..Room::default() }).0
    }

    #[test]
    fn reads_names() {
        let cases = [
            (
                Use::Circulation,
                &["CORRIDOR 1.02", "ZoneCorridor", "Entrance hall", "Wohnungsflur", "Stair to office"][..],
            ),
            (Use::Store, &["Office store", "S-1/S-4 STOR", "toestellenberging", "Bedroom closet"]),
            (Use::Toilet, &["WC-D", "W.C.", "MENS RR", "С/У", "Bedroom 1 en-suite"]),
            (Use::Plant, &["MECH RM", "Boiler room", "Haustechnik"]),
            (Use::Outdoor, &["Roof", "south-garden/01"]),
            (
                Use::Occupied,
                &[
                    "Store office",
                    "Lecture hall",
                    "Sports hall",
                    "Reception / Lobby",
                    "Roof studio",
                    "Büro Technik",
                    "Büro 2",
                ],
            ),
            (Use::Kitchen, &["Küche", "Living/Kitchen/Dining", "Wohnküche"]),
            (Use::Living, &["Wohnen", "Dining hall"]),
            (Use::Bedroom, &["Schlafzimmer", "Bedroom with bath", "Attic bedroom"]),
            (Use::Unknown, &["Room_1", "Marshall", "Garden room", "Restoration", "", "<script>"]),
        ];
        for (expected, names) in cases {
            names.iter().for_each(|name| assert_eq!(use_of(name, None), expected, "{name}"));
        }
    }

    #[test]
    fn classification_beats_the_name_unless_it_says_nothing() {
        assert_eq!(use_of("Office 3", Some("13-85 11 11")), Use::Circulation);
        assert_eq!(use_of("Store", Some("13-15 11 34 11: Office")), Use::Occupied);
        assert_eq!(use_of("Zone 4", Some("2013::MediumOffice::Storage")), Use::Store);
        assert_eq!(use_of("Corridor", Some("Generic Office Program")), Use::Circulation);
        assert_eq!(use_of("Hallway", Some("13-51 24 11: General Residential Space")), Use::Circulation);
        assert_eq!(use_of("Bad", Some("000 Allgemeines")), Use::Toilet);
    }
}
