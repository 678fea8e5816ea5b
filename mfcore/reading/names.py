"""What the usual column names mean."""

import re
import unicodedata
from functools import lru_cache

# Within a meaning, earlier names win: a file with both "movie id" and "title" is keyed by id.
_NAMES = {
    "user": "user uid u customer cust member reviewer rater visitor client person account profile "
    "viewer reader listener player shopper buyer subscriber student respondent participant critic "
    "people who nutzer benutzer kunde utilisateur usuario usuário cliente 사용자 유저 회원 고객 "
    "이용자 用户 ユーザー пользователь email emailaddress",
    "item": "item iid i movie mid film product variant isbn asin parentasin sku stockcode book "
    "anime track song game app joke recipe business restaurant place hotel course article video "
    "show "
    "beer wine album artist content artikel produkt produit producto película pelicula filme "
    "아이템 영화 상품 제품 도서 책 작품 콘텐츠 电影 商品 映画 фильм",
    "title": "title booktitle movietitle primarytitle titel titre título titulo 제목 영화제목 "
    "영화명 상품명",
    "name": "name yourname fullname 이름 성명",
    "rating": "rating rate stars star score bookrating userrating myrating yourrating starrating "
    "overall reviewscore grade vote r value weight preference liked like points bewertung note "
    "nota calificación puntuación valoración 평점 별점 점수 평가 评分 評価 оценка рейтинг",
    "count": "count plays playcount listens listencount clicks clickcount views viewcount "
    "purchases quantity qty units unitssold quantityordered menge anzahl cantidad quantité "
    "orders visits hours playtime frequency 횟수 재생수 조회수 수량",
    "time": "timestamp time date datetime ts unixtime unixreviewtime reviewtime ratedat createdat "
    "created updatedat daterated ratingdate reviewdate eventtime invoicedate paidat when datum "
    "zeit fecha "
    "시간 날짜 일시 일자 작성일 时间 日時 дата",
    "order": "basket order invoice transaction receipt cart session ticket bill bestellung 주문",
    "event": "event eventtype eventname action actiontype behavior behaviortype behaviour activity "
    "interaction interactiontype",
    "description": "description desc bezeichnung",
    "id": "id index idx row no nr key code 번호",
    "year": "year releaseyear yearofpublication startyear releasedate released jahr année año "
    "연도 년도 개봉년도 개봉연도",
    "genres": "genre category categories class tags kategorie género 장르 카테고리 분류",
    "summary": "total grandtotal totals sum average avg mean median summe gesamt 합계 총계 평균",
    "other": "age gender sex zip zipcode review comment notes url country city income occupation",
    "money": "price unitprice amount sales revenue cost discount tax preis prix precio 가격 금액",
}
_MEANINGS = {
    name: (meaning, rank)
    for meaning, names in _NAMES.items()
    for rank, name in enumerate(names.split())
}
_ID_ENDING = re.compile(r"(id|ids|idx|no|nr|number|key|code|번호|아이디|코드)$|^id")
_NAME_ENDING = re.compile(r"(name|title|이름|명)$")
# Words in front that only say which part of an export a column belongs to.
_PREFIX = re.compile(
    "^(lineitem|orderline|order|item|product|purchase|transaction|event|billing|customer|total|net)"
)
_LAST = 1000


def meaning(name: str) -> str | None:
    return ranked_meaning(name)[0]


@lru_cache(maxsize=4096)
def ranked_meaning(name: str) -> tuple[str | None, int]:
    """A column name's meaning, and its rank among the names for that (the lowest is best)."""
    name = unicodedata.normalize("NFKC", name[:100]).casefold()
    name = re.sub(r":(token|float)\w*$|\(.*\)|\[.*\]", "", name)  # RecBole's types, and units
    word = re.sub(r"[\W_]", "", name)
    if found := _MEANINGS.get(word) or (len(word) > 3 and _MEANINGS.get(word.removesuffix("s"))):
        return found
    whose, rank = _MEANINGS.get(_ID_ENDING.sub("", word), (None, 0))
    if whose in ("user", "item", "order"):
        return whose, rank - _LAST
    whose, rank = _MEANINGS.get(_NAME_ENDING.sub("", word), (None, 0))
    if whose in ("user", "item"):
        return ("user" if whose == "user" else "title"), rank + _LAST
    if (rest := _PREFIX.sub("", word)) != word:
        whose, rank = ranked_meaning(rest if meaning(rest) else rest.removeprefix("s"))
        if whose == "name" and "item" in word:
            return "title", _LAST
        if whose in ("item", "title", "count", "time", "description", "money", "user"):
            return whose, rank + _LAST
    return None, _LAST


def column_meaning(names: list[str], *meanings: str) -> int | None:
    """The column that is best named for the first of these meanings that any column has."""
    ranked = [ranked_meaning(name) for name in names]
    for wanted in meanings:
        if found := [(rank, at) for at, (each, rank) in enumerate(ranked) if each == wanted]:
            return min(found)[1]
    return None
